#include "scale.h"

void scale(std::vector<int> &numbers, int by)
{
}
