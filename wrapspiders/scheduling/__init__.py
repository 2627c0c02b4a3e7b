"""The queues of requests: on this machine's disk, or shared through Redis."""
