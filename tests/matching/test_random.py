"""Seeded random traffic among three ranks: valid rounds are clean, and planted faults are found."""

import os
import random

from support.job import TESTS, JobTest, main

ROUNDS = int(os.environ.get("MATCHING_ROUNDS", 120))
SEED = int(os.environ.get("MATCHING_SEED", 1))

# Each group has the ways to write one signature, of 16 bytes, and a longer receive for it.
SPELLINGS = [(["4, MPI_INT", "2, MPI_2INT", "1, ints"], "9, MPI_INT"),
             (["2, MPI_DOUBLE"], "3, MPI_DOUBLE"),
             (["2, MPI_FLOAT_INT", "2, mixed"], "3, MPI_FLOAT_INT"),
             (["16, MPI_BYTE"], "20, MPI_BYTE")]
WRONG = "4, MPI_UNSIGNED"

HEAD = f"""#include "{TESTS}/matching/common.h"
int main(int argc, char** argv) {{
MPI_Init(&argc, &argv);
MPI_Comm_rank(MPI_COMM_WORLD, &rank);
MPI_Datatype ints = row(4, MPI_INT), mixed;
MPI_Type_create_struct(2, (int[]){{1, 1}}, (MPI_Aint[]){{0, 4}},
                       (MPI_Datatype[]){{MPI_FLOAT, MPI_INT}}, &mixed);
MPI_Type_commit(&mixed);
MPI_Request r[32], one; MPI_Status s[32]; MPI_Message m; int n = 0, i = 0;"""


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = HEAD.splitlines()
        self.planted = []  # the check, and the lines that it must name

    def on(self, rank, code):
        self.lines.append(f"if (rank == {rank}) {{ {code} }}")
        return len(self.lines)

    def status(self):
        return self.random.choice(["s", "s", "IGNORE"])

    def send(self, source, target, tag, data):
        arguments = f"out, {data}, {target}, {tag}, comm"
        return self.on(source, self.random.choice([
            f"MPI_Send({arguments});", f"MPI_Isend({arguments}, &r[n++]);",
            f"MPI_Isend({arguments}, &one); MPI_Request_free(&one);",
            f"MPI_Send_init({arguments}, &one); MPI_Start(&one); MPI_Wait(&one, s);"
            "MPI_Request_free(&one);"]))

    def receive(self, source, target, tag, data, slot):
        buffer, envelope = f"in + {8 * slot}, {data}", f"{source}, {tag}, comm"
        return self.on(target, self.random.choice([
            f"MPI_Recv({buffer}, {envelope}, {self.status()});",
            f"MPI_Irecv({buffer}, {envelope}, &r[n++]);",
            f"MPI_Mprobe({envelope}, &m, {self.status()}); MPI_Mrecv({buffer}, &m, s);",
            f"MPI_Recv_init({buffer}, {envelope}, &one); MPI_Start(&one);"
            f"MPI_Wait(&one, {self.status()}); MPI_Request_free(&one);"]))

    def round(self, fault):
        draw = self.random
        target = draw.randrange(3)
        sources = [rank for rank in range(3) if rank != target]
        # A tag tells the source, so that any source is safe; each source is received in order, so
        # that any tag is.
        messages = [(source, 10 * source + draw.randrange(2), draw.choice(SPELLINGS))
                    for source in draw.choices(sources, k=draw.randint(1, 7))]
        self.lines.append("MPI_Comm_dup(MPI_COMM_WORLD, &comm); n = 0;")
        if draw.random() < 0.3:
            self.on(target, f"MPI_Irecv(in, 1, MPI_CHAR, {messages[0][0]}, {messages[0][1]}, comm,"
                    f"&one); MPI_Cancel(&one); MPI_Wait(&one, {self.status()});")
            self.lines.append("MPI_Barrier(comm);")
        sent = [self.send(source, target, tag, draw.choice(spellings))
                for source, tag, (spellings, _) in messages]
        wrong = draw.randrange(len(messages)) if fault == "type-mismatch" else None
        if fault == "unmatched":
            source, tag, (spellings, _) = draw.choice(messages)
            self.planted.append((fault, {self.send(source, target, tag, spellings[0])}))
        wildcards = draw.choice([0, 0.4])
        for index, (source, tag, (spellings, longer)) in enumerate(messages):
            if draw.random() < wildcards:
                source, tag = draw.choice([("MPI_ANY_SOURCE", tag), (source, "MPI_ANY_TAG")])
            data = WRONG if index == wrong else draw.choice([*spellings, longer])
            line = self.receive(source, target, tag, data, index)
            if index == wrong:
                self.planted.append((fault, {line, sent[index]}))
        self.lines.append(draw.choice([
            "MPI_Waitall(n, r, s);", "MPI_Waitall(n, r, MPI_STATUSES_IGNORE);",
            "while (n > 0) MPI_Wait(&r[--n], s);",
            "for (int left = n; left > 0; --left) MPI_Waitany(n, r, &i, s);"]))

    def text(self):
        return "\n".join([*self.lines, "MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }"])


class Random(JobTest):
    def test_the_planted_faults_and_no_others(self):
        program = Program(SEED)
        for number in range(ROUNDS):
            program.round([None, "type-mismatch", None, "unmatched"][number % 4])
        source = self.folder / "random.c"
        source.write_text(program.text())
        self.execute(self.tracked(self.compile(source, "-O0"), ranks=3, options=["--check"]))
        found = sorted((each for each in self.view()["findings"] if each["check"] != "handle-leak"),
                       key=lambda each: each["stack"][0]["line"])
        self.assertEqual([(each["check"], each["count"]) for each in found],
                         [(check, 1) for check, _ in program.planted])
        for finding, (_, lines) in zip(found, program.planted):
            named = {each["stack"][0]["line"] for each in [finding, *finding.get("related", [])]}
            self.assertLessEqual(lines, named)


if __name__ == "__main__":
    main()
