"""The data, the current tree and its history, with every call on them. It needs no browser."""
