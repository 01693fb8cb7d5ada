"""The last stage: findings put in order, points by rubric line, and the report that holds them."""
