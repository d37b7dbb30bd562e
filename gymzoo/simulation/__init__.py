"""Compiled dynamics, for our own environments and as mirrors of Gymnasium's."""
