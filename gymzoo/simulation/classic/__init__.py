"""The dynamics of classic control and blackjack, for our environments and for Gymnasium's."""
