// Students never see this file. Keep the answers out of it all the same: it shares a process with their code.
#include <cstdio>
#include <cstdlib>

#include "scale.h"

int main(int, char **argv)
{
    std::vector<int> numbers;
    for (int number; std::scanf("%d", &number) == 1;) numbers.push_back(number);
    scale(numbers, std::atoi(argv[1]));
    for (int number : numbers) std::printf("%d\n", number);
}
