"""Instances from files and from Python objects.

The ways in:        load.py for a file or a family, with load_table.py for the steps of a table;
                    from_objects.py and from_items.py for Python objects; reread.py for a saved reading.
The ways out:       describe.py and export.py.
Sources:            readers/ makes a grid.py of cells, to which tables/ gives a meaning; instance_file/ and families/
                    make an instance at once. changes/ then alters prices, priors and tests.
Options:            reading.py declares them, advice.py suggests them, and saved_reading.py records them.
Other inputs:       specimens.py and observations.py for `apply` and `play`; procedure/ for `check`.
The other files are parts that these share.
"""
