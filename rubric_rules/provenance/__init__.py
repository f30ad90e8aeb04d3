"""Does each value come from the right place?"""
