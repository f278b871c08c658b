"""How does it compare?"""
