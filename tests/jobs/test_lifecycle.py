"""The ways in which a program starts and ends MPI, is called back by it, and makes processes."""

import json
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest, calls, places

HERE = Path(__file__).parent
IN_EXCHANGE = places(HERE / "exchange.h", "SITE")


def exchanges(count, **others):
    return {"irecv": count, "isend": count, **others}


class SessionTest(PreloadedTest):
    def run_scenario(self, name, preload=()):
        program = self.built(HERE / "sessions.c")
        if self.execute([program], status=None).returncode != 0:
            self.skipTest("this MPI has no MPI Sessions")
        command = [*job.launcher(2), *self.inside(*preload), program, name]
        result = self.execute(command, status=None)
        if result.returncode != 0:
            self.skip_unless_it_runs_bare(program, name)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_session_alone(self):
        self.run_scenario("alone")
        view = self.assert_clean(exchanges(1))
        self.assertEqual([rank["rank"] for rank in view["ranks"]], [0, 1])

    def test_session_with_no_communicator_of_several_processes(self):
        self.run_scenario("only_itself")
        self.assert_clean({})

    def test_leak_in_a_session(self):
        self.run_scenario("leak")
        self.assert_one_leak(places(HERE / "sessions.c", "BLAME"))

    def test_held_by_a_library_from_its_constructor_to_its_destructor(self):
        library = self.built(HERE / "late_library.c", "-shared", "-fPIC", name="late_library.so")
        self.run_scenario("alone", preload=[job.LIBRARY, library])
        self.assert_clean(exchanges(1))
        self.assertEqual([path.suffix for path in self.output.glob("[!.]*")], [".json"] * 2)

    def test_reopened(self):
        self.run_scenario("reopened")
        self.assert_clean(exchanges(2))

    def test_around_init(self):
        self.run_scenario("around_init")
        self.assert_clean(exchanges(2))

    def test_within_init(self):
        self.run_scenario("within_init")
        self.assert_clean(exchanges(2))

    def test_after_finalize(self):
        self.run_scenario("after_finalize")
        self.assert_clean(exchanges(2))

    def test_a_later_session_is_not_taken_for_a_wait_in_finalize(self):
        self.run_scenario("after_finalize")  # or it is skipped
        self.output = self.folder / "later"
        self.execute([*job.launcher(1), *self.inside(), self.built(HERE / "sessions.c"),
                      "exits_in_a_session_after_finalize"], status=None)
        self.execute([job.VIEW, "--collect", self.output])
        (report,) = (json.loads(path.read_text()) for path in self.output.glob("*.json"))
        self.assertEqual((report["end"], report.get("finalizing", False)), ("died", False))


class WorldTest(PreloadedTest):
    def setUp(self):
        super().setUp()
        self.program = self.built(HERE / "world.c")

    def test_threads(self):
        self.preloaded(self.program, "threads")
        self.assert_created_at(self.assert_clean(exchanges(2)), IN_EXCHANGE)

    def test_destructor_error_handler_and_query_function(self):
        self.preloaded(self.program, "callbacks")
        view = self.assert_clean(exchanges(3, generalized=1))
        self.assert_created_at(view, IN_EXCHANGE | places(HERE / "world.c", "SITE"))

    def test_callbacks_that_end_in_a_tail_call(self):
        self.preloaded(self.program, "tail_calls")
        view = self.assert_clean({"collective": 1})
        self.assertEqual(calls(view), {"MPI_Ibarrier": 2, "MPI_Wait": 2, "MPI_Finalize": 2})
        self.assert_created_at(view, places(HERE / "world.c", "FINALIZE"))

    def test_freeing_a_collective_that_was_seen_complete_is_only_a_warning(self):
        self.skip_unless_it_runs_bare(self.program, "free_after_status")
        self.preloaded(self.program, "free_after_status")
        self.assertEqual({(each["check"], each["severity"]) for each in self.view()["findings"]},
                         {("wrong-kind", "warning")})

    def test_fork_and_system(self):
        self.preloaded(self.program, "children")
        self.assert_clean({"irecv": 2, "isend": 1})
        self.assertEqual([path.suffix for path in self.output.glob("[!.]*")], [".json"] * 2)

    def test_spawned_job_is_part_of_the_run(self):
        # Shared memory does not reach from one job to another.
        loopback = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo",
                    "OMPI_MCA_pml": "ob1", "MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp",
                    "FI_TCP_IFACE": "lo"}
        self.skip_unless_it_runs_bare(self.program, "spawn", ranks=1, env=loopback)
        self.execute(self.tracked(self.program, "spawn", ranks=1), env=loopback)
        self.assertEqual(len(self.assert_clean(exchanges(1))["jobs"]), 2)

    def test_tool_in_one_program_of_two(self):
        self.execute([*job.launcher(1), self.program, "ring", ":",
                      "-n", "1", *self.inside(MPIREQ_CHECK=1), self.program, "ring"])
        view = self.view()
        self.assertEqual(view["findings"], [])
        self.assertEqual([(rank["rank"], rank["requests"]["by_kind"]) for rank in view["ranks"]],
                         [(1, exchanges(1))])

    def check_files(self, requests, **variables):
        self.preloaded(self.program, "files", **variables)
        view = self.assert_clean({"io": requests})
        others = {name for name in calls(view) if not name.startswith(("MPI_File_", "MPI_Type_"))}
        self.assertEqual(others, {"MPI_Wait", "MPI_Finalize"})
        self.assertEqual(calls(view)["MPI_Wait"], 2 * requests)

    def test_requests_within_the_default_mpi_io(self):
        self.check_files(3)

    def test_requests_within_romio_under_open_mpi(self):
        if not job.OPEN_MPI:
            self.skipTest("ROMIO is the default here")
        self.check_files(2, OMPI_MCA_io="^ompio", NO_IREAD_ALL=1)


job.main()
