"""Pictures of the environments. Only this folder and the viewer import pygame."""
