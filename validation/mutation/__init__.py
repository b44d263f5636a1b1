"""Whether `refcft check` catches mistakes that it has not been told about.

port       every stage of the golden vectors, in plain NumPy
inputs     random inputs, which tell whether a change to that port matters
mutants    small changes to that port, and how many of them the vectors catch
training   whole trainings with wrong settings, and how often those are caught
"""
