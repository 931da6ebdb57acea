"""Learning under label noise, after So, "Active Learning with Noise".

`worlds.py` is the model. `simulate.py` runs learners in it: those of `estimators.py`, `splitting.py` and `regions.py`,
and a user's own through `teacher.py`. All of them derive from `learner.py`.
`coins.py`, `world_bound.py` and `hard_worlds.py` are the three lower bounds, which rest on `information.py`.
"""
