// Stands in for cudart in the student's program. It knows nothing of CUDA: it passes each call to the judge, and
// does as it is told until the judge gives the result. wire.py is the other end, and trusts none of this.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

namespace {

typedef uint64_t word;
enum Kind : word { DONE, IDLE, CALL, SIGNAL };
enum Verb : word { RESUME, READ, WRITE, MAP, PROTECT, PRINT, RUN };
const int FRAMES = 64;
struct Message { word kind, words[27], thread, depth, frames[FRAMES]; };
struct Order { word verb, address, size, value; };

int judge;
thread_local volatile int conversing;
// Threads take turns. A fault during an order starts a conversation within the conversation.
pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

template <class Move> void transfer(Move move, const void *bytes, word size)
{
    for (char *at = (char *)bytes, *end = at + size; at < end;) {
        ssize_t moved = move(judge, at, end - at);
        if (moved > 0) at += moved;
        else if (moved == 0 || errno != EINTR) _exit(1);
    }
}

// So that a bad address is a signal before the bytes begin to flow, and not a message cut short.
void touch(word address, word size, bool writing)
{
    for (word at = address; at - address < size; at = (at | 4095) + 1) {
        char byte = *(volatile char *)at;
        if (writing) *(volatile char *)at = byte;
    }
}

// The system fails at a closed page, where the program itself would get a signal and go on.
void open_for_system(const void *bytes, word size, bool writing)
{
    if ((word)bytes >= PROTECTED_START && (word)bytes < PROTECTED_STOP) touch((word)bytes, size, writing);
}

void obey(const Order &order)
{
    void *place = (void *)order.address;
    Message done = {DONE};
    if (order.verb == READ || order.verb == WRITE) touch(order.address, order.size, order.verb == WRITE);
    if (order.verb == RUN) ((void (*)(word, int, word))order.address)(order.size, 0, order.value);
    if (order.verb == PROTECT) mprotect(place, order.size, order.value);
    if (order.verb == MAP && order.value)
        done.words[0] = place == mmap(place, order.size, order.value, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (order.verb == MAP && !order.value) munmap(place, order.size);
    transfer(write, &done, sizeof done);
    if (order.verb == READ) transfer(write, place, order.size);
    if (order.verb == WRITE) transfer(read, place, order.size);
    if (order.verb == PRINT) {
        char text[order.size];
        transfer(read, text, order.size);
        // Another thread may hold the stream while it waits for its turn.
        if (!ftrylockfile(stdout)) fflush(stdout), funlockfile(stdout);
        for (long at = 0, moved = 1; at < (long)order.size && moved > 0; at += moved) moved = write(1, text + at, order.size - at);
    }
}

_Unwind_Reason_Code note_frame(_Unwind_Context *frame, void *into)
{
    Message &message = *(Message *)into;
    int was_interrupted;
    word next = _Unwind_GetIPInfo(frame, &was_interrupted);
    message.frames[message.depth++] = next - !was_interrupted;
    return message.depth < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

word converse(Message message)
{
    int saved = errno;
    conversing = conversing + 1;
    message.thread = (word)pthread_self();
    _Unwind_Backtrace(note_frame, &message);
    pthread_mutex_lock(&turn);
    transfer(write, &message, sizeof message);
    Order order;
    while (transfer(read, &order, sizeof order), order.verb != RESUME) obey(order);
    pthread_mutex_unlock(&turn);
    conversing = conversing - 1;
    errno = saved;
    return order.value;
}

void on_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGXCPU && conversing) return;  // The hard limit follows.
    word address = (word)info->si_addr;
#ifdef __x86_64__
    // The processor does not say which address it refused if no process could have it, as the simulator's are.
    const int likeliest_last[] = {REG_RCX, REG_RSI, REG_RDI, REG_RDX, REG_RAX};
    for (int each : likeliest_last) {
        word held = ((ucontext_t *)context)->uc_mcontext.gregs[each];
        if (info->si_code == SI_KERNEL && held >> 47 && ~held >> 47) address = held;
    }
#endif
    converse({SIGNAL, {(word)number, address}});
}

// Before the student's own initialisers, which may call CUDA or crash.
__attribute__((constructor(101))) void prepare()
{
    judge = atoi(getenv("WARPGRADE_JUDGE"));
    setvbuf(stdout, nullptr, _IOLBF, 0);
    static char spare[1 << 17];
    stack_t stack = {spare, 0, sizeof spare};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGXCPU};
    for (int number : fatal) sigaction(number, &action, nullptr);
    signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

extern "C" word __warpgrade_forward(const word (&call)[27])
{
    Message message = {CALL};
    __builtin_memcpy(message.words, call, sizeof call);
    fflush(stdout);
    return converse(message);
}

extern "C" size_t __real_fread(void *, size_t, size_t, FILE *), __real_fwrite(const void *, size_t, size_t, FILE *);
extern "C" ssize_t __real_read(int, void *, size_t), __real_write(int, const void *, size_t);

extern "C" size_t __wrap_fread(void *into, size_t each, size_t count, FILE *file)
{
    open_for_system(into, each * count, true);
    return __real_fread(into, each, count, file);
}

extern "C" size_t __wrap_fwrite(const void *from, size_t each, size_t count, FILE *file)
{
    open_for_system(from, each * count, false);
    return __real_fwrite(from, each, count, file);
}

extern "C" ssize_t __wrap_read(int file, void *into, size_t size)
{
    if (file != judge) open_for_system(into, size, true);
    return __real_read(file, into, size);
}

extern "C" ssize_t __wrap_write(int file, const void *from, size_t size)
{
    if (file != judge) open_for_system(from, size, false);
    return __real_write(file, from, size);
}

extern "C" void __real_exit(int);

// For an exercise, whose `main` never runs.
// Integers and floats fill separate registers, so one shape of call fits any order of them.
extern "C" void __wrap_main()
{
    struct { word n[12]; double x[8]; } given;
    while (word entry = converse({IDLE, {(word)&given}})) {
        word *n = given.n;
        double *x = given.x;
        ((void (*)(...))entry)(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11],
                               x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]);
        fflush(stdout);
    }
    __real_exit(0);
}
