"""Is each tool called as its signature says?"""
