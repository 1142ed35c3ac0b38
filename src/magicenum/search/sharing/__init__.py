"""Searches that outlive a process or spread over many: checkpoints, shards and executors.

cut         how a search is cut into pieces, and which shard gets each
share       one shard's pieces, listed lazily, and the job that searches them
opening     a share for a new search, or for a cut that was stored
records     the stored formats; checkpoint and merging read and write them
counting    a share's count; streaming, its squares; writing and partial, their file under a checkpoint
remote      pieces on an executor; cluster, the executor of a Dask scheduler
"""
