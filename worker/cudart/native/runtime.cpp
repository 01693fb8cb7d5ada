// Stands in for cudart in the student's program. It passes each call to the judge, and does as it is told until the
// judge gives the result. wire.py is the other end, and trusts none of this.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <utility>

#include "host_functions.h"
#include "threads.h"

extern "C" ssize_t __real_read(int, void *, size_t), __real_write(int, const void *, size_t);
void __warpgrade_note_protection(word address, word size, bool is_open);

namespace {

enum Kind : word { DONE, IDLE, CALL, SIGNAL, RETURNED };
enum Verb : word { RESUME, READ, WRITE, MAP, PROTECT, PRINT, RUN, READ_CLOSED, WRITE_CLOSED, GATHER, POSTPONE };
enum Touch : word { READS, WRITES, UPDATES };
const int FRAMES = 64, NESTED_LAUNCHES = 8;
const word PAGE = 4096, WINDOW = 4 << 20;
struct Stack { word depth, frames[FRAMES]; };
struct Message { word kind, words[27]; Thread thread; Stack stack; };
struct Order { word verb, address, size, value; };
struct Dim3 { unsigned x, y, z; };
struct Configuration { Dim3 grid, block; word shared, stream; Stack stack; };

// Each `<<<>>>` that has yet to be launched. An argument may launch kernels of its own.
thread_local Configuration configurations[NESTED_LAUNCHES];
thread_local word configured;
thread_local const Stack *launched_from;
thread_local word last_fault;

// The pages that are open for one instruction only, so that the judge sees the next touch of them too.
const word STEP = 1, TRAP_FLAG = 0x100;
thread_local word lent_pages[4], lent;
thread_local bool is_stepping;
thread_local volatile bool is_touching;
// The judge may let a lone thread's instruction touch some of such a page again without asking, until the next call.
struct Permit { word instruction, address, size, protection; };
const word PERMITS = 16;
Permit permits[PERMITS];
word permitted, repeats_left = 1 << 14;

int judge;
thread_local volatile int conversing;
// Threads take turns. A fault during an order starts a conversation within the conversation.
pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_cond_t host_function_returned = PTHREAD_COND_INITIALIZER;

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
    is_touching = true;
    for (word at = address; at - address < size; at = (at | 4095) + 1) {
        char byte = *(volatile char *)at;
        if (writing) *(volatile char *)at = byte;
    }
    is_touching = false;
}

// Through a second mapping of the pages, which so stay closed to the program's other threads.
template <class Move> void transfer_closed(Move move, word address, word size)
{
    for (word at = address, end = address + size; at < end;) {
        word lead = at % PAGE, part = end - at < WINDOW ? end - at : WINDOW;
        char *window = (char *)mremap((void *)(at - lead), 0, lead + part, MREMAP_MAYMOVE);
        if (window == MAP_FAILED || mprotect(window, lead + part, PROT_READ | PROT_WRITE)) _exit(1);
        transfer(move, window + lead, part);
        munmap(window, lead + part);
        at += part;
    }
}

// A kernel's arguments, end to end. The order has the array of pointers to them, and their sizes follow it.
void gather(const Order &order)
{
    word sizes[order.size];
    transfer(__real_read, sizes, sizeof sizes);
    char answer[sizeof(Message) + order.value], *at = answer + sizeof(Message);
    memset(answer, 0, sizeof(Message));
    for (word n = 0; n < order.size; at += sizes[n++]) memcpy(at, ((void **)order.address)[n], sizes[n]);
    transfer(__real_write, answer, sizeof answer);
}

// The order has the function and its arguments. How long to wait for it follows.
bool run_host_function(const Order &order)
{
    word patience;
    transfer(__real_read, &patience, sizeof patience);
    return __warpgrade_run_host_function(order.address, order.size, order.value, patience);
}

bool protect(const Order &order)
{
    __warpgrade_note_protection(order.address, order.size, order.value == (PROT_READ | PROT_WRITE));
    return !mprotect((void *)order.address, order.size, order.value);
}

void obey(const Order &order)
{
    void *place = (void *)order.address;
    Message done = {DONE};
    if (order.verb == GATHER) return gather(order);
    if (order.verb == READ || order.verb == WRITE) touch(order.address, order.size, order.verb == WRITE);
    if (order.verb == RUN) done.words[0] = run_host_function(order);
    if (order.verb == PROTECT) done.words[0] = protect(order);
    if (order.verb == MAP && order.value)
        done.words[0] = place == mmap(place, order.size, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (order.verb == MAP && !order.value) munmap(place, order.size);
    transfer(__real_write, &done, sizeof done);
    if (order.verb == READ) transfer(__real_write, place, order.size);
    if (order.verb == WRITE) transfer(__real_read, place, order.size);
    if (order.verb == READ_CLOSED) transfer_closed(__real_write, order.address, order.size);
    if (order.verb == WRITE_CLOSED) transfer_closed(__real_read, order.address, order.size);
    if (order.verb == PRINT) {
        char text[order.size];
        transfer(__real_read, text, order.size);
        // Another thread may hold the stream while it waits for its turn.
        if (!ftrylockfile(stdout)) fflush(stdout), funlockfile(stdout);
        for (long at = 0, moved = 1; at < (long)order.size && moved > 0; at += moved) moved = write(1, text + at, order.size - at);
    }
}

_Unwind_Reason_Code note_frame(_Unwind_Context *frame, void *into)
{
    Stack &stack = *(Stack *)into;
    int was_interrupted;
    word next = _Unwind_GetIPInfo(frame, &was_interrupted);
    stack.frames[stack.depth++] = next - !was_interrupted;
    return stack.depth < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

Order converse(Message message)
{
    int saved = errno;
    conversing = conversing + 1;
    message.thread = __warpgrade_thread_now();
    bool was_ours = __warpgrade_is_ours;
    __warpgrade_is_ours = true;
    if (!message.stack.depth) _Unwind_Backtrace(note_frame, &message.stack);
    pthread_mutex_t *borrowed = __warpgrade_borrow_turn();
    if (!borrowed) pthread_mutex_lock(&turn);
    if (message.kind != SIGNAL) permitted = 0;
    Order order;
    do {
        transfer(__real_write, &message, sizeof message);
        while (transfer(__real_read, &order, sizeof order), order.verb != RESUME && order.verb != POSTPONE) obey(order);
        if (order.verb == POSTPONE) pthread_cond_wait(&host_function_returned, &turn);
    } while (order.verb == POSTPONE);
    if (message.kind == RETURNED) pthread_cond_broadcast(&host_function_returned);
    pthread_mutex_unlock(borrowed ? borrowed : &turn);
    __warpgrade_is_ours = was_ours;
    conversing = conversing - 1;
    errno = saved;
    return order;
}

Touch touch_of(int number, const siginfo_t *info, const ucontext_t *context)
{
    if (number != SIGSEGV || info->si_code != SEGV_ACCERR) return READS;
#ifdef __x86_64__
    const greg_t *registers = context->uc_mcontext.gregs;
    if (!(registers[REG_ERR] & 2)) return READS;
    // An atomic instruction has the prefix `lock`, or is `xchg`. Other prefixes give its width.
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    while (*code == 0x66 || *code >> 4 == 4) code++;
    return *code == 0xF0 || *code == 0x86 || *code == 0x87 ? UPDATES : WRITES;
#else
    // A write meets the page once more after it has been opened for reading.
    bool is_again = last_fault == (word)info->si_addr;
    last_fault = (word)info->si_addr;
    return is_again ? WRITES : READS;
#endif
}

bool open_by_permit(word instruction, word address)
{
    for (word n = 0; n < permitted && n < PERMITS && repeats_left; n++)
        if (permits[n].instruction == instruction && address - permits[n].address < permits[n].size)
            return repeats_left--, !mprotect((void *)(address - address % PAGE), PAGE, permits[n].protection);
    return false;
}

void on_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGXCPU && conversing) return;  // The hard limit follows.
    word address = (word)info->si_addr;
#ifdef __x86_64__
    greg_t &flags = ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    if (number == SIGTRAP && is_stepping) {
        while (lent) mprotect((void *)lent_pages[--lent], PAGE, PROT_NONE);
        flags &= ~TRAP_FLAG, is_stepping = false;
        return;
    }
    // The processor does not say which address it refused if no process could have it, as the simulator's are.
    const int likeliest_last[] = {REG_RCX, REG_RSI, REG_RDI, REG_RDX, REG_RAX};
    for (int each : likeliest_last) {
        word held = ((ucontext_t *)context)->uc_mcontext.gregs[each];
        if (info->si_code == SI_KERNEL && held >> 47 && ~held >> 47) address = held;
    }
    bool can_step = !is_touching && !conversing && lent < 4;
    word instruction = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (!(number == SIGSEGV && can_step && __warpgrade_living == 1 && open_by_permit(instruction, address))) {
        Touch touch = touch_of(number, info, (ucontext_t *)context);
        Order answer = converse({SIGNAL, {(word)number, address, touch, can_step, instruction}});
        if (answer.size) permits[permitted++ % PERMITS] = {instruction, answer.address, answer.size, answer.value >> 1};
        if (!(answer.value & STEP)) return (void)(lent = 0);
    }
    lent_pages[lent++] = address - address % PAGE, flags |= TRAP_FLAG, is_stepping = true;
#else
    converse({SIGNAL, {(word)number, address, touch_of(number, info, (ucontext_t *)context)}});
#endif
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

void __warpgrade_returned() { converse({RETURNED}); }

void __warpgrade_touch(word address, word size, bool writing) { touch(address, size, writing); }

extern "C" word __warpgrade_forward(const word (&call)[27])
{
    Message message = {CALL};
    __builtin_memcpy(message.words, call, sizeof call);
    if (launched_from) message.stack = *launched_from;
    launched_from = nullptr;
    last_fault = 0;
    fflush(stdout);
    return converse(message).value;
}

// nvcc makes these two calls before each launch, which then takes the lines of the first.
extern "C" unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, word shared, word stream)
{
    Configuration &kept = configurations[configured++ % NESTED_LAUNCHES];
    kept = {grid, block, shared, stream};
    bool was_ours = __warpgrade_is_ours;
    __warpgrade_is_ours = true;
    _Unwind_Backtrace(note_frame, &kept.stack);
    __warpgrade_is_ours = was_ours;
    return 0;
}

extern "C" int __warpgrade_no_configuration();

extern "C" int __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, word *shared, word *stream)
{
    if (!configured) return __warpgrade_no_configuration();
    const Configuration &kept = configurations[--configured % NESTED_LAUNCHES];
    *grid = kept.grid, *block = kept.block, *shared = kept.shared, *stream = kept.stream;
    launched_from = &kept.stack;
    return 0;
}

extern "C" void __real_exit(int);

namespace {

// drivers/calling.py fills it.
const size_t ENTRY_WORDS = 134;
struct Given { word n[ENTRY_WORDS]; double x[8]; word shape, result[2]; };
template <class First, class Second> struct Pair { First first; Second second; };

// Integers and floats fill separate registers, so one shape of call fits any order of them.
template <class Result, size_t... at> void call_entry(word entry, Given &given, std::index_sequence<at...>)
{
    double *x = given.x;
    Result result = ((Result (*)(...))entry)(given.n[at]..., x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]);
    __builtin_memcpy(given.result, &result, sizeof result);
}

}  // namespace

// For an exercise, whose `main` never runs.
extern "C" void __wrap_main()
{
    Given given;
    std::make_index_sequence<ENTRY_WORDS> all;
    while (word entry = converse({IDLE, {(word)&given}}).value) {
        if (given.shape == 0) call_entry<Pair<word, word>>(entry, given, all);
        else if (given.shape == 1) call_entry<Pair<double, double>>(entry, given, all);
        else call_entry<Pair<word, double>>(entry, given, all);
        fflush(stdout);
    }
    __real_exit(0);
}
