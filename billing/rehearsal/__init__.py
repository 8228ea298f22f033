"""/rehearse: one buyer's whole story in minutes, on a test clock. It moves time and watches, and the product acts."""
