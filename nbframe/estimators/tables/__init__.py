"""Tables: the cells of all the attributes that share an estimator, and the work on them."""
