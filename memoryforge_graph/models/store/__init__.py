"""The store of replies, which keeps a call from being paid for twice, and its file formats."""
