"""A small model of MPI's matching rules, which runs random programs and writes their reports."""

from dataclasses import dataclass

from viewer.reports import SECOND, Report

ANY = -1
LARGE = 1 << 19  # is sent only once it is matched


@dataclass(eq=False)
class Operation:
    routine: str
    peer: int
    tag: int
    size: int = 4
    done: bool = False

    @property
    def sends(self):
        return "ecv" not in self.routine

    def envelope(self):
        return dict(direction="send" if self.sends else "receive", communicator=0, peer=self.peer,
                    world_peer=self.peer, tag=self.tag, bytes=self.size)


def random_programs(random):
    """Programs that would be correct in their global order, with a few slips."""
    size = random.randint(2, 5)
    programs = [[] for _ in range(size)]
    for _ in range(random.randint(2, 9)):
        source, target = random.sample(range(size), 2)
        tag, length = random.randrange(3), random.choice([4, 4, LARGE])
        send = random.choice(["Send", "Ssend", "Bsend", "Isend", "Isend", "Issend"])
        programs[source].append(Operation(send, target, tag, length))
        programs[target].append(Operation(random.choice(["Recv", "Irecv"]),
                                          random.choice([source] * 4 + [ANY]),
                                          random.choice([tag] * 6 + [ANY, 3]), length))
        programs[random.choice([source, target])].append(random.choice(["Waitall", "Waitany"]))
        if random.random() < 0.15:
            for program in programs:
                program.append("Barrier")
    for program in programs:
        if program and random.random() < 0.3:
            program.insert(random.randrange(len(program)),
                           program.pop(random.randrange(len(program))))
        if random.random() < 0.3:
            program.insert(random.randint(0, len(program)), "work")
        program.append("Waitall")
    return programs


class Process:
    def __init__(self, program):
        self.program = program
        self.at = 0
        self.entered = False
        self.barriers = 0
        self.posted = []
        self.live = []
        self.unexpected = []  # (source, send)
        self.unmatched = []  # receives

    @property
    def current(self):
        return self.program[self.at] if self.at < len(self.program) else None


class World:
    def __init__(self, programs):
        self.ranks = [Process(program) for program in programs]

    def run(self, random, work_ends):
        """Until no rank can go on."""
        order = list(range(len(self.ranks)))
        while any([self.step(rank, work_ends) for rank in random.sample(order, len(order))]):
            pass

    def post(self, rank, operation):
        own = self.ranks[rank]
        own.posted.append(operation)
        if operation.routine.startswith("I"):
            own.live.append(operation)
        receiver = self.ranks[operation.peer] if operation.sends else own
        if operation.sends:
            operation.done = operation.routine == "Bsend" or (
                operation.size < LARGE and operation.routine in ("Send", "Isend"))
            receiver.unexpected.append((rank, operation))
        else:
            own.unmatched.append(operation)
        for receive in receiver.unmatched:
            for source, send in receiver.unexpected:
                if receive.peer in (ANY, source) and receive.tag in (ANY, send.tag):
                    receive.done = send.done = True
                    receiver.unmatched.remove(receive)
                    receiver.unexpected.remove((source, send))
                    return

    def may_return(self, own, work_ends):
        call = own.current
        done = [request for request in own.live if request.done]
        if call == "work":
            return work_ends
        if call == "Barrier":
            return all(other.barriers >= own.barriers for other in self.ranks)
        if call in ("Waitall", "Waitany"):
            if own.live and (not done or (call == "Waitall" and done != own.live)):
                return False
            for request in done if call == "Waitall" else done[:1]:
                own.live.remove(request)
            return True
        return call.done or call.routine.startswith("I")

    def step(self, rank, work_ends):
        own = self.ranks[rank]
        if own.current is None:
            return False
        if not own.entered:
            own.barriers += own.current == "Barrier"
            if isinstance(own.current, Operation):
                self.post(rank, own.current)
        elif self.may_return(own, work_ends):
            own.at += 1
        else:
            return False
        own.entered = not own.entered
        return True

    def report(self, rank, job):
        """One line makes all calls of a routine, so that earlier arguments are forgotten."""
        own = self.ranks[rank]
        report = Report(rank, len(self.ranks), job=job, thread_level="single", threads=[],
                        end="died" if own.current else "finalized",
                        elapsed_ns=(10 if own.current else 1) * SECOND)
        report["communicators"][0]["collectives"] = own.barriers
        sites = {}
        for routine in sorted({operation.routine for operation in own.posted}):
            calls = [operation for operation in own.posted if operation.routine == routine]
            site = dict(calls=len(calls), last=calls[-1].envelope())
            if routine.startswith("I"):
                live = sum(call in own.live for call in calls)
                site.update(kind="isend" if calls[0].sends else "irecv",
                            requests=dict(created=len(calls), completed=len(calls) - live,
                                          live=live))
            sites[routine] = report.site(f"MPI_{routine}", **site)
        report["live"] = [dict(site=sites[request.routine], count=1, active=True,
                               envelopes=[request.envelope()]) for request in own.live]
        report["peers"] = [
            dict(rank=peer, sends=sum(each.peer == peer and each.sends for each in own.posted),
                 receives=sum(each.peer == peer and not each.sends for each in own.posted))
            for peer in sorted({operation.peer for operation in own.posted})]
        if own.current:
            report["threads"] = [self.thread(own, report, sites)]
        return report

    @staticmethod
    def thread(own, report, sites):
        call = own.current
        blocked = dict(id=1, state="in_call", idle_ns=8 * SECOND)
        if call == "work":
            return dict(id=1, state="outside")
        if isinstance(call, Operation):
            return dict(blocked, site=sites[call.routine], envelopes=[call.envelope()])
        if call == "Barrier":
            envelope = dict(direction="collective", communicator=0, sequence=own.barriers)
            return dict(blocked, site=report.site("MPI_Barrier", last=envelope),
                        envelopes=[envelope])
        return dict(blocked, site=report.site(f"MPI_{call}"), any_of=call == "Waitany",
                    awaited=list(range(len(own.live))))
