//===- Names.cpp - Names that C has taken ---------------------------------===//

#include "Names.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

constexpr StringLiteral kKeywords =
    " alignas alignof and asm auto bitand bitor bool break case catch char "
    "class co_await co_return co_yield compl concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do "
    "double dynamic_cast else enum explicit export extern false float for "
    "friend goto if inline int linux long main mutable namespace new "
    "noexcept not nullptr operator or private protected public register "
    "reinterpret_cast requires restrict return short signed sizeof static "
    "static_assert static_cast struct switch template this thread_local "
    "throw true try typedef typeid typename typeof typeof_unqual union unix "
    "unsigned using virtual void volatile while xor ";

/// The macros, types and namespaces of the standard headers that follow no
/// pattern.
constexpr StringLiteral kStandardNames =
    " BIG_ENDIAN BUFSIZ BYTE_ORDER CHAR_BIT CLOCKS_PER_SEC CMPLX CMPLXF "
    "CMPLXL DECIMAL_DIG DIR EOF FILE HUGE_VAL HUGE_VALF HUGE_VALL I "
    "INFINITY LITTLE_ENDIAN L_tmpnam MATH_ERREXCEPT MATH_ERRNO MAXFLOAT NAN "
    "NDEBUG NULL ONCE_FLAG_INIT P_tmpdir TIME_UTC WEOF alloca assert "
    "assert_perror complex errno fd_set fpclassify imaginary iscanonical "
    "iseqsig isfinite isgreater isgreaterequal isless islessequal "
    "islessgreater isnormal issignaling issubnormal isunordered iszero "
    "jmp_buf math_errhandling memory_order noreturn offsetof once_flag "
    "sigjmp_buf signbit sigsetjmp std strdupa strndupa u_char u_int u_long "
    "u_short uint ulong unreachable ushort va_arg va_copy va_end va_list "
    "va_start ";

constexpr StringLiteral kOwnPatterns =
    "^(_|heddle|HEDDLE|mgpu|cu[A-Z]|cuda[A-Z])";

constexpr StringLiteral kStandardPatterns =
    "_t$|_eq$|^atomic_(flag|bool|[su]?char|u?(short|int|l?long)|init|load|"
    "store|exchange|compare_exchange_.*|fetch_.*)$|^memory_order_|"
    "^U?INT[0-9A-Z_]*$|^(PRI|SCN)[diouxX]|^M_(E|PI|L[NO]|SQRT|[12]_)|"
    "^(ATOMIC|CLOCK|DBL|EXIT|FD|FE|FLT|FP|LC|LDBL|SEEK|SIG)_[0-9A-Z_]+$|"
    "^([SUW]?CHAR|U?SHRT|U?L?LONG|S?SIZE|PTRDIFF|WINT|RAND|TMP|FOPEN|FILENAME|"
    "PATH|NAME|MB_CUR|MB_LEN)_(MAX|MIN|WIDTH)$|"
    "^SIG(ABRT|ALRM|BUS|CHLD|CONT|FPE|HUP|ILL|INT|KILL|PIPE|QUIT|SEGV|STOP|SYS|"
    "TERM|TRAP|USR[12])$|"
    "^E(2BIG|ACCES|ADV|AGAIN|BAD[A-Z]+|BUSY|CHILD|COMM|DOM|EXIST|FAULT|FBIG|"
    "ILSEQ|INTR|INVAL|IO|IS[A-Z]+|LOOP|[MN]FILE|MLINK|NO[A-Z]+|NXIO|OVERFLOW|"
    "PERM|PIPE|PROTO|RANGE|REMOTE|RESTART|ROFS|SPIPE|SRCH|STALE|TIME|TIMEDOUT|"
    "USERS|XDEV)$";

bool heddle::isReservedName(StringRef name) {
  static const Regex patterns((kOwnPatterns + "|" + kStandardPatterns).str());
  // The maths library depends on the C library, so this searches both.
  static auto libraries = sys::DynamicLibrary::getPermanentLibrary("libm.so.6");
  std::string word = (" " + name + " ").str();
  return kKeywords.contains(word) || kStandardNames.contains(word) ||
         patterns.match(name) ||
         libraries.getAddressOfSymbol(name.str().c_str());
}
