# The package serves this version of Python and all later ones.
python_min: ["3.10"]
