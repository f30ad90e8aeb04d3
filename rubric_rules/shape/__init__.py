"""Is each result used as what it is?"""
