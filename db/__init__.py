"""The record: tables, the state changes of a case, and the media store.

A state change returns the steps that became ready. Nothing here publishes a message.
"""
