"""Each command's arguments and answers. It imports the rest only when it runs, since aiogram takes seconds to load."""
