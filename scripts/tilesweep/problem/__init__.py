"""Runs a user's problem.py for the C program, whose side is bench/problem/interpreter.c."""
