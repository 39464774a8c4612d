"""Readers of users' tables and image folders. Internal."""
