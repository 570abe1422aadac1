"""Seeded random rounds on three ranks. Each knows from its making whether it has a fault."""

import os
import random

from support.job import TESTS, JobTest, main

ROUNDS = int(os.environ.get("REPLAY_ROUNDS", 60))
SEED = int(os.environ.get("REPLAY_SEED", 1))


class Program:
    def __init__(self):
        self.random = random.Random(SEED)
        self.lines = [f'#include "{TESTS}/replay/common.h"', "int main(void) { start_world(NULL);",
                      "MPI_Request r; MPI_Message m; int done;"]
        self.rounds = []  # the last line of each, and whether it has a fault

    def on(self, rank, code):
        self.lines.append(f"if (rank == {rank}) {{ {code} }}")

    def end_round(self, is_faulty):
        self.lines.append("MPI_Barrier(WORLD);")
        self.rounds.append((len(self.lines), is_faulty))

    def send(self, source, target, tag):
        arguments = f"out, 1, MPI_INT, {target}, {tag}, WORLD"
        self.on(source, self.random.choice([
            f"MPI_Send({arguments});", f"MPI_Isend({arguments}, &r); MPI_Wait(&r, IGNORE);",
            f"MPI_Send_init({arguments}, &r); MPI_Start(&r); MPI_Waitall(1, &r, "
            "MPI_STATUSES_IGNORE); MPI_Request_free(&r);"]))

    def receive(self, source, target, tag):
        data, envelope = "in + 32, 1, MPI_INT", f"{source}, {tag}, WORLD"
        self.on(target, self.random.choice([
            f"MPI_Recv({data}, {envelope}, IGNORE);",
            f"MPI_Irecv({data}, {envelope}, &r); MPI_Wait(&r, IGNORE);",
            f"MPI_Probe({envelope}, IGNORE); MPI_Recv({data}, {envelope}, IGNORE);",
            f"MPI_Mprobe({envelope}, &m, IGNORE); MPI_Mrecv({data}, &m, IGNORE);"]))

    def communicate(self, first):
        """Some steps. Returns the ranks that then know what `first` did before them."""
        knowing = {first}
        for _ in range(self.random.randint(0, 3)):
            one, other = self.random.sample(range(3), 2)
            step = self.random.choice(["message", "message", "synchronous", "bcast", "gather"])
            if step == "bcast":
                self.lines.append(f"MPI_Bcast(in + 32, 1, MPI_INT, {one}, WORLD);")
                edges = [(one, rank) for rank in range(3)]
            elif step == "gather":
                self.lines.append(
                    f"MPI_Gather(out, 1, MPI_INT, in + 32, 1, MPI_INT, {one}, WORLD);")
                edges = [(rank, one) for rank in range(3)]
            else:
                edges = [(one, other), (other, one)][:1 + (step == "synchronous")]
                if step == "synchronous":
                    self.on(one, f"MPI_Ssend(out, 1, MPI_INT, {other}, 99, WORLD);")
                else:
                    self.send(one, other, 99)
                self.receive(one, other, 99)
            knowing |= {to for source, to in edges if source in knowing}
        return knowing

    def unsafe_round(self):
        """Receives are put off, which buffering allows. Do all meet their sends without it?"""
        messages = [self.random.sample(range(3), 2) for _ in range(self.random.randint(2, 5))]
        delay = self.random.choice([0.1, 1.5, 3])
        steps = sorted(step for tag, (source, target) in enumerate(messages)
                       for step in [(tag, source, tag), (tag + self.random.random() * delay,
                                                         target, tag)])
        queues = [[tag for _, rank, tag in steps if rank == each] for each in range(3)]
        for _, rank, tag in steps:
            (self.send if rank == messages[tag][0] else self.receive)(*messages[tag], tag)
        for _ in messages:
            for tag, pair in enumerate(messages):
                if all(queues[rank][:1] == [tag] for rank in pair):
                    for rank in pair:
                        del queues[rank][0]
        self.end_round(any(queues))

    def race_round(self):
        receiver, early, late = self.random.sample(range(3), 3)
        flag, tag = len(self.rounds), self.random.choice([5, 5, 5, 6])
        self.on(early, f"MPI_Send(out, 1, MPI_INT, {receiver}, 5, WORLD);")
        self.on(receiver, self.random.choice([
            "MPI_Recv(in, 1, MPI_INT, ANY, 5, WORLD, IGNORE);",
            "MPI_Irecv(in, 1, MPI_INT, ANY, 5, WORLD, &r);"
            "do MPI_Test(&r, &done, IGNORE); while (!done && !usleep(50));"])
            + f"set_flag({flag});")
        knowing = self.communicate(receiver)
        self.on(late, f"await_flag({flag}); MPI_Send(reals, 1, MPI_DOUBLE, {receiver}, {tag}, "
                "WORLD);")
        self.on(receiver, f"MPI_Recv(reals, 1, MPI_DOUBLE, {late}, {tag}, WORLD, IGNORE);")
        self.end_round(tag == 5 and late not in knowing)

    def access(self, rank, target):
        kind = self.random.choice(["put", "get", "accumulate"])
        first, count = self.random.randrange(3), self.random.randint(1, 2)
        data = f"{count}, MPI_INT, {target}, {first}, {count}, MPI_INT"
        self.on(rank, {"put": f"MPI_Put(out, {data}, win);",
                       "get": f"MPI_Get(in + {len(self.lines) % 16 * 2}, {data}, win);",
                       "accumulate": f"MPI_Accumulate(out, {data}, MPI_SUM, win);"}[kind])
        return kind, set(range(first, first + count))

    def window_round(self):
        first, second, target = (self.random.randrange(3) for _ in range(3))
        kind, cells = self.access(first, target)
        flush = self.random.choice(["", "flush", "flush", "flush_local"])
        self.on(first, flush and f"MPI_Win_{flush}({target}, win);")
        knowing = self.communicate(first)
        other_kind, other_cells = self.access(second, target)
        self.lines.append("MPI_Win_flush_all(win);")
        is_complete = flush == "flush" or (flush and kind == "get")
        conflict = cells & other_cells and (kind != other_kind or kind == "put")
        self.end_round(bool(conflict) and not (is_complete and second in knowing))


class Random(JobTest):
    def assert_finds_the_faulty_rounds(self, check, make_round, before="", after=""):
        program = Program()
        program.lines.append(before)
        for _ in range(ROUNDS):
            make_round(program)
        source = self.folder / "random.c"
        source.write_text("\n".join([*program.lines, after, "return MPI_Finalize(); }"]))
        self.execute(self.tracked(self.compile(source, "-O0", "-w"), ranks=3, options=["--check"]))
        view = self.view()
        self.assertEqual(({each["check"] for each in view["findings"]}, view["notes"]),
                         ({check}, []))
        found = {min(end for end, _ in program.rounds if end >= each["stack"][0]["line"])
                 for each in view["findings"]}
        self.assertEqual(found, {end for end, is_faulty in program.rounds if is_faulty})
        self.assertTrue(ROUNDS / 10 < len(found) < ROUNDS * 0.9)

    def test_unsafe_sends(self):
        self.assert_finds_the_faulty_rounds("unsafe-send", Program.unsafe_round)

    def test_message_races(self):
        self.assert_finds_the_faulty_rounds("message-race", Program.race_round)

    def test_rma_races(self):
        self.assert_finds_the_faulty_rounds(
            "rma-race", Program.window_round, "open_window(); MPI_Win_lock_all(0, win);",
            "MPI_Win_unlock_all(win); MPI_Win_free(&win);")


if __name__ == "__main__":
    main()
