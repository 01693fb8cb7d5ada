#pragma once
#include <vector>

void scale(std::vector<int> &numbers, int by);
