"""Holds the library to each installed mpi.h, which it reads without the generator's help."""

import re
from pathlib import Path

from support.job import BUILD, CC, LIBRARY, MPI, JobTest, launcher, main

PROGRAMS = Path(__file__).parent / "programs"
# These only change how a handle is written.
CONVERSIONS = {"MPI_Request_c2f", "MPI_Request_toint"}

KINDS = [  # The first that fits.
    (r"P(send|recv)_init", "partitioned"),
    (r"([BRS]?send|Send|Recv)_init", "persistent"),
    (r".*_init", "persistent_collective"),
    (r"Isendrecv.*", "isendrecv"),
    (r"I[brs]?send(_enqueue)?|Stream_isend", "isend"),
    (r"Im?recv(_enqueue)?|Stream_irecv", "irecv"),
    (r"R(put|get|accumulate|get_accumulate)", "rma"),
    (r"File_.*", "io"),
    (r".*iflush.*", "flush"),
    (r"Grequest_.*", "generalized"),
    (r"I.*|Comm_i.*", "collective"),
]

VALUES = [  # For a parameter's type and name. The first that fits.
    (r"MPI_Request\*", "&request"),
    (r"void\* (origin|send|buf|extra).*", "buffers[count][0]"),
    (r"void\*|int\* flag", "buffers[count][1]"),
    (r"(\w+)\* \w*displ", r"\1_steps"),
    (r"(int|MPI_Count)\*", r"\1_ones"),
    (r"MPI_Datatype\*", "types"),
    (r"MPI_Datatype", "MPI_INT"),
    (r"MPI_Comm\*", "&made_communicator[count]"),
    (r"MPI_Comm", "grid"),
    (r"MPI_Win", "window"),
    (r"MPI_File", "file"),
    (r"MPI_Info", "MPI_INFO_NULL"),
    (r"MPI_Op", "MPI_SUM"),
    (r"MPI_Message", "(MPI_Mprobe(MPI_PROC_NULL, 0, grid, &message, MPI_STATUS_IGNORE), &message)"),
    (r"MPI_Session", "new_session()"),
    (r"MPIX_Grequest_class", "new_class()"),
    (r"MPI_Grequest_query", "query"),
    (r"MPI_Grequest_free", "release"),
    (r"MPI_Grequest_cancel", "cancel"),
    (r"MPIX_Grequest_poll", "query"),
    (r"MPIX_Grequest_wait", "wait_for"),
    (r"int (dest|source)$", "MPI_PROC_NULL"),
    (r"\w+ (\w*coun?t|partitions)", "1"),  # Open MPI has a target_cout.
    (r"", "0"),
]

HELPERS = {
    "new_session": """static MPI_Session new_session(void) {
  MPI_Session session;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  return opened = session;
}""",
    "new_class": """static MPIX_Grequest_class new_class(void) {
  MPIX_Grequest_class made_class;
  MPIX_Grequest_class_create(query, release, cancel, query, wait_for, &made_class);
  return made_class;
}""",
}


def kind_of(name):
    base = re.sub(r"^MPIX?_|_c$", "", name)
    return next(kind for pattern, kind in KINDS if re.fullmatch(pattern, base))


def argument(name, parameter):
    words = re.findall(r"\w+", parameter.replace("const", ""))
    pointer = "*" if "*" in parameter or "[" in parameter else ""
    # MPICH leaves the parameters of its file routines unnamed. Their only int is the count.
    declaration = f"{words[0]}{pointer} {words[-1] if len(words) > 1 else 'count'}"
    value = next(match.expand(value) for pattern, value in VALUES
                 if (match := re.match(pattern, declaration)))
    # Not every MPI takes MPI_PROC_NULL in these: MPICH 4.0 never completes such an MPI_Isendrecv.
    needs_peer = kind_of(name) in ("partitioned", "isendrecv")
    return "0" if value == "MPI_PROC_NULL" and needs_peer else value


class Routines(JobTest):
    def header(self):
        return self.execute([CC, "-E", "-P", f"-I{BUILD}/include", "-x", "c",
                             PROGRAMS / "every_routine.h"]).stdout

    def declared(self):
        """Each routine that takes a request, with its parameters."""
        text = self.header()
        found = re.findall(r"\bP(MPIX?_\w+)\s*\(([^()]*\bMPIO?_Request\b[^()]*)\)\s*[;_]", text)
        self.assertGreater(len(found), 60 if MPI.startswith("mpich-3") else 80)
        return {name: parameters.split(",") for name, parameters in found}

    def test_every_routine_has_an_entry_in_the_table(self):
        exported = set(self.execute(["nm", "-D", "--defined-only", LIBRARY]).stdout.split())
        names = set(re.findall(r"\bP(MPIX?_\w+)\s*\(", self.header()))
        self.assertGreater(len(names), 400)
        self.assertEqual({prefix + name for name in names for prefix in ("", "P")} - exported,
                         set())

    def test_none_is_missed(self):
        exported = self.execute(["nm", "-D", "--defined-only", LIBRARY]).stdout.split()
        if MPI.startswith("mpich-3") or MPI.endswith("mvapich"):
            self.skipTest("it has no back end of its own")
        back_end = (BUILD / f"lib/mpireq/{MPI}.so").read_bytes()
        for name in self.declared().keys() - CONVERSIONS:
            self.assertIn(name, exported)
            self.assertIn(f"P{name}", exported)
            self.assertIn(f"wrap_{name}E".encode(), back_end, "it has no wrapper")

    def test_every_creating_routine_gives_its_kind(self):
        creating = {name: parameters for name, parameters in self.declared().items()
                    if re.search(r"Request\s*\*", parameters[-1])
                    and not re.fullmatch(r"MPI_(Start|Cancel|Request_free)", name)}
        calls = "".join(
            f'  keep("{name}", {name}({", ".join(argument(name, each) for each in parameters)}));\n'
            for name, parameters in creating.items())
        helpers = "\n".join(text for name, text in HELPERS.items() if name in calls)
        session = "new_session" in calls
        source = self.folder / "every_routine.c"
        source.write_text(f"""#include "every_routine.h"
{"static MPI_Session opened;" * session}
{helpers}
int main(void) {{
  prepare();
{calls}  judge();
  {"MPI_Session_finalize(&opened);" * session}
  return MPI_Finalize();
}}
""")
        program = self.compile(source, f"-I{PROGRAMS}", "-O0")
        answers = dict(line.split() for line in
                       self.execute(self.tracked(program, ranks=1)).stdout.splitlines())
        # MPICH's stream routines need a GPU stream or a stream communicator.
        refused = {name for name, answer in answers.items() if answer == "refused"}
        self.assertEqual({name for name in refused if not re.search("enqueue|Stream", name)}, set())
        self.assertEqual(answers, {name: "refused" if name in refused else kind_of(name)
                                   for name in creating})

        run = self.view()
        self.assertEqual([finding for finding in run["findings"]
                          if finding["check"] not in ("mpi-error", "bad-argument")], [])
        requests = run["ranks"][0]["requests"]
        self.assertEqual((requests["created"], requests["live"]), (len(creating) - len(refused), 0))

    def test_queries(self):
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fno-pie", "-no-pie",
                  "-Wno-stringop-overflow"]  # which MPICH's MPI_STATUSES_IGNORE sets off
        program = self.compile(PROGRAMS / "queries.c", *strict)
        self.assertEqual(self.execute(self.tracked(program, ranks=1)).stdout, "answered\n")
        self.assertEqual(self.view()["findings"], [])
        self.assertEqual(self.execute([*launcher(1), program]).stdout, "not loaded\n")


if __name__ == "__main__":
    main()
