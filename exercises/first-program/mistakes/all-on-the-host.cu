// Right, but no kernel has a part in it.
#include <cstdio>

int main()
{
    int n, x;
    if (scanf("%d", &n) != 1)
        return 1;
    while (n-- && scanf("%d", &x) == 1) {
        int steps = 0;
        for (; x != 1; ++steps)
            x = x % 2 ? 3 * x + 1 : x / 2;
        printf("%d\n", steps);
    }
    return 0;
}
