"""/rehearse: one buyer's whole story in minutes, on a test clock. It moves time and looks on, and the product acts."""
