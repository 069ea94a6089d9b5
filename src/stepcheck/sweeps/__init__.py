"""A model run over a grid of parameters, on this machine's cores or on a Dask cluster."""
