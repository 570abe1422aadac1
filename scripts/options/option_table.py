"""Every option and MPIREQ_* variable: for the parsers, --help and the man pages."""

from typing import NamedTuple, Tuple


class Type(NamedTuple):
    placeholder: str  # empty for a switch
    cxx: str
    cxx_parser: str = ""  # in interpose/runtime/options.cpp
    perl_parser: str = ""  # in scripts/run/Options.pm
    expected: str = ""  # in the message about a bad value
    library_expected: str = ""  # if the library words it differently


class Option(NamedTuple):
    program: str
    name: str
    type: Type
    help: str  # empty for what only mpireq sets
    letter: str = ""
    variable: str = ""  # if it has one, the library takes it too
    default: str = ""  # in C++, and for {} in the help
    range: Tuple[int, ...] = ()
    choices: str = ""  # "a|b", or a call in report/view/options.cpp
    excludes: str = ""
    member: str = ""  # of the C++ struct, if not the name
    manual: str = ""  # what the man page adds to the help


# mpireq-run in both forms, or only around a launcher; a variable with no flag; mpireq-view.
RUN, AROUND, LIBRARY, VIEW = "RUN", "AROUND", "LIBRARY", "VIEW"

SWITCH = Type("", "bool", "parse_switch", "read_switch",
              "1 or 0, true or false, yes or no, on or off", "1 or 0")
WHOLE = Type("N", "int", "parse_number", "read_whole", "a whole number")
SECONDS = Type("SECONDS", "double", "parse_number", "read_decimal", "a number of seconds",
               "a number of seconds, or 0 for off")
SIZE = Type("SIZE", "std::uint64_t", "parse_size", "read_size",
            "a number of bytes, such as 500K, 64M or 2G")
FOLDER = Type("DIR", "std::string", "parse_path", "read_path", "the path of a folder")
FILE = Type("FILE", "std::string", "parse_path", "read_path", "the path of a file")
TEXT = Type("TEXT", "std::string", "parse_path", "read_text", "some text")
FILES = Type("FILE", "std::vector<std::string>")
ID = Type("ID", "std::string", "parse_name", expected="up to 64 letters, digits, '_' or '-'")

OPTIONS = [
    Option(RUN, "output", FOLDER, "where reports go (default: a new folder, ./mpireq-ID)",
           letter="o", variable="MPIREQ_OUTPUT", manual="Earlier runs in it are kept apart."),
    Option(RUN, "name", TEXT, "label the run, as with the name of its test", variable="MPIREQ_NAME",
           manual="Reports keep its first 255 bytes."),
    Option(RUN, "check", SWITCH, "add the checks that cost time", variable="MPIREQ_CHECK"),
    Option(RUN, "trace", SWITCH, "log each event with its times, to explain a slow job",
           variable="MPIREQ_TRACE"),
    Option(RUN, "trace-limit", SIZE, "the most that one rank's event log takes (default 256M)",
           variable="MPIREQ_TRACE_LIMIT", default="256 << 20",
           manual="At the limit the log stops, and the job runs on."),
    Option(RUN, "exact-times", SWITCH, "time every call, where quick ones are otherwise sampled",
           variable="MPIREQ_EXACT_TIMES"),
    Option(RUN, "stall", SECONDS,
           "say when a rank makes no progress this long (default {}; 0 is off)",
           variable="MPIREQ_STALL", default="120", range=(0, 10**9), member="stall_seconds"),
    Option(RUN, "state-dir", FOLDER,
           "where running ranks copy their state (default: beside the reports)",
           variable="MPIREQ_STATE_DIR"),
    Option(RUN, "stack-depth", WHOLE, "frames per call site (default {})",
           variable="MPIREQ_STACK_DEPTH", default="16", range=(1, 128)),
    Option(RUN, "quiet", SWITCH, "print nothing", letter="q", variable="MPIREQ_QUIET"),
    Option(LIBRARY, "run", ID, "", variable="MPIREQ_RUN"),
    Option(LIBRARY, "stacks", SWITCH,
           "0 turns off the crash handler, and the taking of stacks from a running rank",
           variable="MPIREQ_STACKS", default="true"),
    Option(LIBRARY, "watchpoints", SWITCH,
           "0 keeps --check from using hardware watchpoints, which a debugger may need",
           variable="MPIREQ_WATCHPOINTS", default="true"),
    Option(AROUND, "timeout", SECONDS,
           "end the job after this long, explain it and exit 124 (0 is off)", range=(0, 10**9)),
    Option(AROUND, "error-exitcode", WHOLE,
           "exit N if the job exited 0, but has an error or an incomplete record", range=(0, 255)),
    Option(AROUND, "allow-incomplete", SWITCH,
           "let --error-exitcode pass although ranks are missing or unfinished",
           manual="It also passes if no rank reported."),
    Option(AROUND, "suppressions", FILE, "leave out the findings that FILE names",
           manual="Its lines are check:pattern."),
    Option(AROUND, "baseline", FILE, "leave out the findings that an earlier JSON report holds"),
    Option(RUN, "help", SWITCH, "print this text", letter="h"),
    Option(RUN, "version", SWITCH, "print the version"),

    Option(VIEW, "format", Type("NAME", "std::string"),
           "The default is text, or the extension of --output", choices="format_names()"),
    Option(VIEW, "output", FILE, "Write here, not to standard output", letter="o"),
    Option(VIEW, "rank", Type("LIST", "std::string"), "Show only these ranks, such as 0,4-7"),
    Option(VIEW, "top", WHOLE, "Rows in each table of the text (default {})", default="8",
           range=(1, 10**6), manual="It also limits the callers in each stack."),
    Option(VIEW, "group-by", Type("WHAT", "std::string"),
           "A row of the profile for each line (default), or each stack", choices="line|stack"),
    Option(VIEW, "brief", SWITCH, "Only the findings and a few lines of summary",
           manual="It shows at most ten findings, and where unfinished ranks are."),
    Option(VIEW, "details", SWITCH, "Add the stack, sizes and spread of each top site",
           excludes="--brief"),
    Option(VIEW, "fail-on", Type("LEVEL", "std::string"),
           "Exit 1 for a finding this severe, or for an incomplete run", choices="error|warning"),
    Option(VIEW, "allow-incomplete", SWITCH,
           "Let --fail-on pass although ranks are missing or unfinished"),
    Option(VIEW, "suppressions", FILES, "Hide findings by check:pattern lines",
           member="suppression_files", manual="May be repeated."),
    Option(VIEW, "print-suppressions", SWITCH,
           "Print the lines that would hide the present findings"),
    Option(VIEW, "baseline", FILE, "Hide the findings that this earlier JSON report holds",
           member="baseline_file", manual="They are counted, and fail nothing."),
    Option(VIEW, "compare", FOLDER, "Compare findings and times with the run in this folder"),
    Option(VIEW, "all-runs", SWITCH, "One report of every run in DIR and below it",
           manual="Each finding stands once, and lists the tests that have it."),
    Option(VIEW, "source-root", FOLDER,
           "Where SARIF's paths start (default: the top of this Git checkout)"),
    Option(VIEW, "run", ID, "Which of the folder's runs (default: the newest)"),
    Option(VIEW, "state-dir", FOLDER, "Where the ranks kept their live state",
           member="state_folder"),
    Option(VIEW, "collect", SWITCH, "Turn dead ranks' states into reports, and save symbols in DIR",
           manual="Source lines are saved too, so DIR stands alone."),
    Option(VIEW, "ended", SWITCH, "The job was ended by a time limit or Ctrl-C"),
    Option(VIEW, "exit-status", WHOLE, "The job's exit status, to report a failure",
           range=(0, 255)),
    Option(VIEW, "watch", SWITCH, "Show a running job each second, then its report"),
]
