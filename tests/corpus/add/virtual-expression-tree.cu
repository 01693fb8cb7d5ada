//! verdict: passed
//! why: three nodes are made with device new, evaluated through virtual calls and deleted through a virtual destructor
struct Node {
    __device__ virtual int value() const = 0;
    __device__ virtual ~Node() {}
};

struct Leaf : Node {
    const int *where;
    __device__ Leaf(const int *p) : where(p) {}
    __device__ __noinline__ int value() const override { return *where; }
};

struct Plus : Node {
    Node *left;
    Node *right;
    __device__ Plus(Node *l, Node *r) : left(l), right(r) {}
    __device__ __noinline__ int value() const override { return left->value() + right->value(); }
    __device__ ~Plus() override {
        delete left;
        delete right;
    }
};

__global__ void add(int *a, int *b, int *c) {
    Node *root = new Plus(new Leaf(a), new Leaf(b));
    *c = root->value();
    delete root;
}
