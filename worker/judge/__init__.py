"""The confined process in which an exercise's harness drives the engines, case by case."""
