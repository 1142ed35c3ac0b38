"""The verbs, a file each, and what they run on.

settings    how a job is to be run: threads, shard, checkpoint, executor, Control
job         a request, its checkpoint and its engine's Search, opened together
pieces      a lazy walk through a Search that skips what is finished, and cuts finer what runs too long
run         pieces in, results out: on threads, or through `executor`; `cluster` connects to Dask
"""
