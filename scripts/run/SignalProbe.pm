# Tells a signal that was sent to mpireq-run alone from one sent to its whole process group.
#
# The job stays in our group, so that the terminal and job control treat it as they would without
# us. A signal to the group (Ctrl-C, timeout(1)) thus reaches it directly, and passing that on
# would be a second Ctrl-C, at which launchers give up cleaning up. A probe is an idle member of
# the group with all signals blocked: what is pending there went to the group.
package SignalProbe;
use v5.26;
use warnings;
use POSIX ();
use Processes ();

sub block_all_signals {
    my ($all, $before) = (POSIX::SigSet->new, POSIX::SigSet->new);
    $all->fillset;
    POSIX::sigprocmask(POSIX::SIG_BLOCK, $all, $before);
    return $before;
}

sub start {
    my ($class, $job) = @_;
    my $job_start = Processes::start_time($job);
    pipe my $listen, my $parent_pipe or return bless {}, $class;
    my $mask = block_all_signals();
    my $pid  = fork;
    if (defined $pid && !$pid) {
        close $parent_pipe;
        sysread $listen, my $nothing, 1;

        # mpireq-run died, as only SIGKILL makes it. That was meant for the job.
        kill 'KILL', $job if $job_start && Processes::start_time($job) eq $job_start;
        POSIX::_exit(0);
    }
    POSIX::sigprocmask(POSIX::SIG_SETMASK, $mask);
    return bless { pid => $pid, parent_pipe => $parent_pipe }, $class;
}

sub saw {
    my ($self, $signal) = @_;
    return $self->{pid} && Processes::has_pending($self->{pid}, POSIX->can("SIG$signal")->());
}

sub stop {
    my ($self) = @_;
    my $pid = delete $self->{pid} // return;
    return if waitpid $pid, POSIX::WNOHANG;    # It has gone, and its id may be another's.
    kill 'KILL', $pid;
    waitpid $pid, 0;
    return;
}

1;
