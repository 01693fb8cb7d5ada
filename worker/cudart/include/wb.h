// Warpgrade's own header for labs that were written against libwb. It has the calls that such labs make, and needs no
// library. Logs go to standard error, and timers do nothing. The solution goes to the file of -o, or else to standard
// output, and nothing else does.
#pragma once

#include <assert.h>
#include <ctype.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

using std::string;
using std::stringstream;
using std::vector;

typedef bool wbBool;
typedef float wbReal_t;
#define wbTrue true
#define wbFalse false
#define wbAssert(condition) assert(condition)
#define wbExit() exit(1)
#define wbMalloc(size) calloc(1, size)
#define wbNewArray(type, count) ((type*)calloc(count, sizeof(type)))
#define wbNew(type) wbNewArray(type, 1)
#define wbFree(pointer) free(pointer)
#define wbDelete(pointer) free(pointer)
#define wbTime_start(kind, ...) ((void)0)
#define wbTime_stop(kind, ...) ((void)0)
#define wbLog(level, ...) ((void)fprintf(stderr, "%s: %s\n", #level, wbString(__VA_ARGS__).c_str()))

struct wbArg_t {
    int inputCount;
    char **inputFiles, *outputFile, *expectedOutput, *type;
};
#define wbArg_getInputCount(arguments) ((arguments).inputCount)
#define wbArg_getInputFiles(arguments) ((arguments).inputFiles)
#define wbArg_getOutputFile(arguments) ((arguments).outputFile)
#define wbArg_getExpectedOutputFile(arguments) ((arguments).expectedOutput)
#define wbArg_getType(arguments) ((arguments).type)

// Its values lie between 0 and 1, row by row, with the channels of a pixel side by side.
typedef struct wbImageData {
    int width, height, channels, pitch;
    float* data;
}* wbImage_t;
#define wbImage_channels 3
#define wbImage_getWidth(image) ((image)->width)
#define wbImage_getHeight(image) ((image)->height)
#define wbImage_getChannels(image) ((image)->channels)
#define wbImage_getPitch(image) ((image)->pitch)
#define wbImage_getData(image) ((image)->data)
#define wbImage_setWidth(image, value) ((image)->width = (value))
#define wbImage_setHeight(image, value) ((image)->height = (value))
#define wbImage_setChannels(image, value) ((image)->channels = (value))
#define wbImage_setPitch(image, value) ((image)->pitch = (value))
#define wbImage_setData(image, value) ((image)->data = (value))

template <class... Parts>
std::string wbString(const Parts&... parts) {
    std::ostringstream joined;
    const bool written[] = {true, bool(joined << parts)...};
    (void)written;
    return joined.str();
}

namespace wbDetail {

[[noreturn]] inline void fail(const std::string& why) {
    fprintf(stderr, "wb.h: %s\n", why.c_str());
    exit(1);
}

inline bool hasExtension(const char* file, const char* extension) {
    const char* dot = strrchr(file, '.');
    return dot && !strcasecmp(dot + 1, extension);
}

inline bool isImage(const char* file) {
    return hasExtension(file, "ppm") || hasExtension(file, "pbm") || hasExtension(file, "pgm");
}
inline char separatorOf(const char* file) {
    return hasExtension(file, "csv") ? ',' : hasExtension(file, "tsv") ? '\t' : 0;
}

inline FILE* open(const char* file, const char* mode) {
    FILE* opened = fopen(file, mode);
    if (!opened)
        fail(wbString(file, " cannot be opened"));
    return opened;
}

inline std::string contents(const char* file) {
    FILE* opened = open(file, "rb");
    std::string all;
    char part[1 << 14];
    while (size_t size = fread(part, 1, sizeof part, opened))
        all.append(part, size);
    fclose(opened);
    return all;
}

// Appends those between `at` and `end`, and gives their number.
inline size_t readNumbers(const char* at, const char* end, std::vector<double>& numbers, const char* file) {
    size_t before = numbers.size();
    while ((at += strspn(at, ", \t\r\n")) < end) {
        char* next;
        numbers.push_back(strtod(at, &next));
        if (next == at)
            fail(wbString(file, " has something other than a number after ", numbers.size() - 1, " of them"));
        at = next;
    }
    return numbers.size() - before;
}

struct Table {
    size_t rows, columns;
    std::vector<double> values;
};

// A .csv or .tsv file has a row on each line. Any other starts with a line of its rows, and perhaps its columns.
inline Table readTable(const char* file) {
    std::string text = contents(file);
    const char *first = text.c_str() + 3 * !text.compare(0, 3, "\xEF\xBB\xBF"), *end = text.c_str() + text.size();
    const char* second = first + strcspn(first, "\r\n");
    Table table = {0, 1, {}};
    size_t count = readNumbers(first, second, table.values, file);
    if (separatorOf(file)) {
        table.columns = count;
    } else {
        if (count < 1 || count > 2)
            fail(wbString(file, " does not start with a line of its rows and columns"));
        table.rows = (size_t)table.values[0], table.columns = count == 2 ? (size_t)table.values[1] : 1;
        table.values.clear();
    }
    readNumbers(second, end, table.values, file);
    if (separatorOf(file))
        table.rows = count ? table.values.size() / count : 0;
    if (table.values.size() < table.rows * table.columns)
        fail(wbString(file, " has fewer numbers than it says"));
    table.values.resize(table.rows * table.columns);
    return table;
}

template <class T>
T* copyOf(const std::vector<double>& values) {
    T* copy = (T*)malloc(values.size() * sizeof(T) + values.empty());
    for (size_t n = 0; n < values.size(); n++)
        copy[n] = (T)values[n];
    return copy;
}

inline int headerNumber(const std::string& text, size_t& at, const char* file) {
    while ((at = text.find_first_not_of(" \t\r\n", at)) < text.size() && text[at] == '#')
        at = text.find('\n', at);
    if (at >= text.size() || !isdigit((unsigned char)text[at]))
        fail(wbString(file, " has a damaged header"));
    int number = atoi(text.c_str() + at);
    at = text.find_first_not_of("0123456789", at);
    return number;
}

template <class T>
void writeTable(const char* file, const T* data, int rows, int columns) {
    FILE* into = file ? open(file, "w") : stdout;
    char separator = file ? separatorOf(file) : 0;
    std::string text = separator ? "" : columns == 1 ? wbString(rows, "\n") : wbString(rows, " ", columns, "\n");
    for (size_t n = 0, count = (size_t)rows * columns; n < count; n++) {
        char number[32];
        text.append(number,
                    snprintf(number, sizeof number, sizeof(T) > 4 || T(0.5) == 0 ? "%.17g" : "%.9g", (double)data[n]));
        text += (n + 1) % columns == 0 ? '\n' : separator ? separator : ' ';
    }
    fwrite(text.data(), 1, text.size(), into);
    file ? fclose(into) : fflush(into);
}

// For a student's own runs. A harness compares for itself, and gives no -e.
template <class T>
bool report(const T* data, size_t count, const std::vector<double>& expected, double slack) {
    size_t n = 0;
    while (n < count && n < expected.size() &&
           fabs(data[n] - expected[n]) <= slack + 1e-3 * fabs(expected[n]) * (T(0.5) != 0))
        n++;
    if (count != expected.size())
        fprintf(stderr, "The solution has %zu values, and should have %zu.\n", count, expected.size());
    else if (n < count)
        fprintf(stderr, "The solution is wrong: value %zu is %g, and should be %g.\n", n, (double)data[n], expected[n]);
    else
        fprintf(stderr, "Solution is correct.\n");
    return n == count && count == expected.size();
}

}  // namespace wbDetail

inline wbArg_t wbArg_read(int argc, char** argv) {
    wbArg_t read = {};
    for (int n = 1; n + 1 < argc; n++) {
        if (argv[n][0] != '-')
            continue;
        char option = argv[n][strspn(argv[n], "-")], *value = argv[++n];
        if (option == 'o')
            read.outputFile = value;
        if (option == 'e')
            read.expectedOutput = value;
        if (option == 't')
            read.type = value;
        if (option != 'i')
            continue;
        read.inputFiles = (char**)calloc(strlen(value) + 1, sizeof(char*));
        char* rest = strdup(value);
        for (read.inputCount = 0; rest; read.inputCount++)
            read.inputFiles[read.inputCount] = strsep(&rest, ",");
    }
    return read;
}

inline char* wbArg_getInputFile(const wbArg_t& arguments, int number) {
    if (number < 0 || number >= arguments.inputCount)
        wbDetail::fail(wbString("input file ", number, " is wanted, and -i names ", arguments.inputCount));
    return arguments.inputFiles[number];
}

inline wbImage_t wbImage_new(int width, int height, int channels, float* data) {
    return new wbImageData{width, height, channels, width * channels, data};
}

inline wbImage_t wbImage_new(int width, int height, int channels = wbImage_channels) {
    return wbImage_new(width, height, channels, wbNewArray(float, (size_t)width* height* channels));
}

inline void wbImage_delete(wbImage_t image) {
    if (image)
        free(image->data);
    delete image;
}

inline float& wbImage_pixel(wbImage_t image, int x, int y, int channel) {
    return image->data[(size_t)y * image->pitch + x * image->channels + channel];
}
#define wbImage_getPixel(image, x, y, channel) wbImage_pixel(image, x, y, channel)
#define wbImage_setPixel(image, x, y, channel, value) ((void)(wbImage_pixel(image, x, y, channel) = (value)))

// P5 has one channel and P6 three. S6 gives their number after the height.
inline wbImage_t wbPPM_import(const char* file) {
    std::string text = wbDetail::contents(file), magic = text.substr(0, 2);
    if (magic != "P5" && magic != "P6" && magic != "S6")
        wbDetail::fail(wbString(file, " is no binary PPM or PGM image"));
    size_t at = 2;
    int width = wbDetail::headerNumber(text, at, file), height = wbDetail::headerNumber(text, at, file);
    int channels = magic == "S6" ? wbDetail::headerNumber(text, at, file) : magic == "P6" ? 3 : 1;
    int depth = wbDetail::headerNumber(text, at, file);
    size_t count = (size_t)width * height * channels;
    if (depth < 1 || depth > 255 || at >= text.size() || text.size() - at - 1 < count)
        wbDetail::fail(wbString(file, " is cut short, or has more than a byte for each value"));
    wbImage_t image = wbImage_new(width, height, channels);
    for (size_t n = 0; n < count; n++)
        image->data[n] = (unsigned char)text[at + 1 + n] * (1.0f / depth);
    return image;
}

inline void wbPPM_export(const char* file, wbImage_t image) {
    int channels = image->channels;
    std::string text = wbString(channels == 1   ? "P5\n"
                                : channels == 3 ? "P6\n"
                                                : "S6\n",
                                image->width, " ", image->height);
    text += channels == 1 || channels == 3 ? "\n255\n" : wbString(" ", channels, "\n255\n");
    for (size_t n = 0, count = (size_t)image->width * image->height * channels; n < count; n++)
        text += (char)lroundf(fminf(fmaxf(image->data[n], 0), 1) * 255);
    FILE* into = wbDetail::open(file, "wb");
    fwrite(text.data(), 1, text.size(), into);
    fclose(into);
}

// `type` is "Real", "Integer" or "Text". Without `columns`, one row counts as one column. The caller frees the result.
inline void* wbImport(const char* file, int* rows, int* columns, const char* type = "Real") {
    wbDetail::Table table = {0, 1, {}};
    void* data;
    if (!strcmp(type, "Text")) {
        std::string text = wbDetail::contents(file);
        table.rows = text.size();
        data = memcpy(malloc(text.size() + 1), text.c_str(), text.size() + 1);
    } else {
        table = wbDetail::readTable(file);
        data = strcmp(type, "Integer") ? (void*)wbDetail::copyOf<float>(table.values)
                                       : wbDetail::copyOf<int>(table.values);
    }
    if (table.rows == 1 && !columns)
        std::swap(table.rows, table.columns);
    if (rows)
        *rows = (int)table.rows;
    if (columns)
        *columns = (int)table.columns;
    return data;
}

inline void* wbImport(const char* file, int* rows, const char* type = "Real") {
    return wbImport(file, rows, nullptr, type);
}
inline wbImage_t wbImport(const char* file) { return wbPPM_import(file); }
inline int wbImport_flag(const char* file) { return atoi(wbDetail::contents(file).c_str()); }

template <class T>
void wbExport(const char* file, const T* data, int rows, int columns = 1) {
    wbDetail::writeTable(file, data, rows, columns);
}

inline void wbExport(const char* file, wbImage_t image) {
    if (file && wbDetail::isImage(file))
        wbPPM_export(file, image);
    else
        wbDetail::writeTable(file, image->data, image->height, image->width * image->channels);
}

inline void wbExport_text(const char* file, const void* data, int length) {
    FILE* into = file ? wbDetail::open(file, "wb") : stdout;
    fwrite(data, 1, length, into);
    file ? fclose(into) : fflush(into);
}

template <class T>
wbBool wbSolution(const wbArg_t& arguments, const T* data, int rows, int columns = 1) {
    const char* expected = arguments.expectedOutput;
    size_t count = (size_t)rows * columns;
    if (arguments.type && !strcasecmp(arguments.type, "text")) {
        wbExport_text(arguments.outputFile, data, (int)count);
        if (!expected)
            return true;
        std::string text = wbDetail::contents(expected);
        return wbDetail::report((const char*)data, count, std::vector<double>(text.begin(), text.end()), 0);
    }
    if (arguments.outputFile || !expected)
        wbExport(arguments.outputFile, data, rows, columns);
    return !expected || wbDetail::report(data, count, wbDetail::readTable(expected).values, T(0.5) == 0 ? 0 : 5e-3);
}

// Only -t says what lies behind a `void *`.
inline wbBool wbSolution(const wbArg_t& arguments, const void* data, int rows, int columns = 1) {
    std::string type = arguments.type ? arguments.type : "";
    if (type == "histogram" || type == "text")
        return wbSolution(arguments, (const unsigned char*)data, rows, columns);
    if (!type.compare(0, 8, "integral"))
        return wbSolution(arguments, (const int*)data, rows, columns);
    return wbSolution(arguments, (const float*)data, rows, columns);
}

inline wbBool wbSolution(const wbArg_t& arguments, wbImage_t image) {
    if (arguments.outputFile || !arguments.expectedOutput)
        wbExport(arguments.outputFile, image);
    if (!arguments.expectedOutput)
        return true;
    wbImage_t expected = wbPPM_import(arguments.expectedOutput);
    std::vector<double> values(expected->data, expected->data + (size_t)expected->pitch * expected->height);
    wbImage_delete(expected);
    // Labs' expected images were made by other programs, and can be several steps off.
    return wbDetail::report(image->data, (size_t)image->width * image->height * image->channels, values, 0.05);
}

// Jagged diagonal storage: the rows in order of their length, and then the first entry of each, the second, and so on.
inline void CSRToJDS(int dim, int* csrRowPtr, int* csrColIdx, float* csrData, int** jdsRowPerm, int** jdsRowNNZ,
                     int** jdsColStartIdx, int** jdsColIdx, float** jdsData) {
    auto length = [=](int row) { return csrRowPtr[row + 1] - csrRowPtr[row]; };
    int *order = *jdsRowPerm = wbNewArray(int, dim), *lengths = *jdsRowNNZ = wbNewArray(int, dim);
    for (int row = 0; row < dim; row++)
        order[row] = row;
    std::stable_sort(order, order + dim, [=](int a, int b) { return length(a) > length(b); });
    std::transform(order, order + dim, lengths, length);
    int longest = dim ? lengths[0] : 0, entries = csrRowPtr[dim] - csrRowPtr[0], at = 0;
    *jdsColStartIdx = wbNewArray(int, longest);
    *jdsColIdx = wbNewArray(int, entries);
    *jdsData = wbNewArray(float, entries);
    for (int place = 0; place < longest; place++) {
        (*jdsColStartIdx)[place] = at;
        for (int n = 0; n < dim && lengths[n] > place; n++, at++) {
            (*jdsColIdx)[at] = csrColIdx[csrRowPtr[order[n]] + place];
            (*jdsData)[at] = csrData[csrRowPtr[order[n]] + place];
        }
    }
}
