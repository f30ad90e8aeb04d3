"""Are the right tools called, the right number of times?"""
