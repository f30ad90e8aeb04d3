"""Can the program run at all?"""
