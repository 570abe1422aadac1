# Starts the command as if mpireq-run were not there, passes signals on, and ends it on time.
package Job;
use v5.26;
use warnings;
use POSIX ();
use Environment ();
use Message qw(refuse);
use Processes ();
use SignalProbe ();

my @ENDING    = qw(HUP INT QUIT TERM);
my @PASSED_ON = (@ENDING, qw(USR1 USR2 ALRM));

# In seconds.
my $GRACE       = 5;       # for a launcher to end its ranks, at each step from asking to killing
my $SETTLE      = 0.05;    # for a sender to get round a whole group of processes
my $NOTICE      = 2;       # for ranks to see a request for their stacks, and to take them
my $LONGEST_NAP = 0.25;    # Perl can miss a signal that comes just before it sleeps

sub now { return (POSIX::times())[0] / POSIX::sysconf(POSIX::_SC_CLK_TCK) }

# A signal, SIGCHLD too, cuts it short.
sub nap {
    my ($seconds) = @_;
    return select undef, undef, undef, $seconds;
}

sub start {
    my ($class, @command) = @_;
    my $self = bless { caught => {} }, $class;

    # A shell may have left us children, such as the reader of `2> >(tee log)`.
    $self->{earlier_children} = [ waitpid(-1, POSIX::WNOHANG) < 0 ? () : Processes::descendants() ];
    Processes::adopt_orphans();

    # Handlers come after the fork, so the job inherits what we did.
    my $mask = SignalProbe::block_all_signals();
    $self->{pid} = fork // refuse("cannot start '$command[0]': $!", 126);
    if (!$self->{pid}) {
        POSIX::sigprocmask(POSIX::SIG_SETMASK, $mask);
        Environment::become(@command);
    }
    $self->{ending} = { map { $_ => 1 } grep { ($SIG{$_} // '') ne 'IGNORE' } @ENDING };    # nohup
    for my $signal (@PASSED_ON) {
        $SIG{$signal} = sub { $self->{caught}{$signal} = 1 };
    }
    $SIG{CHLD} = sub { };
    $SIG{PIPE} = 'IGNORE';    # A closed standard error must not cost the job's exit status.
    $self->{probe} = SignalProbe->start($self->{pid});
    POSIX::sigprocmask(POSIX::SIG_SETMASK, POSIX::SigSet->new);
    return $self;
}

# Returns whether the command itself has exited.
sub reap {
    my ($self) = @_;
    while ((my $pid = waitpid -1, POSIX::WNOHANG) > 0) {
        $self->{status} //= $? if $pid == $self->{pid};
    }
    return defined $self->{status};
}

sub processes {
    my ($self) = @_;
    $self->reap;
    return Processes::descendants(@{ $self->{earlier_children} }, $self->{probe}{pid} // ());
}

sub pass_signals_on {
    my ($self) = @_;
    return if !%{ $self->{caught} };
    nap($SETTLE);
    my $probe = $self->{probe};
    $self->reap;
    for my $signal (keys %{ $self->{caught} }) {
        delete $self->{caught}{$signal};
        $self->{ended} = 1 if $self->{ending}{$signal};
        kill $signal, $self->{pid} if !defined $self->{status} && !$probe->saw($signal);
    }

    # What it saw stays pending, so each probe serves once.
    $self->{probe} = SignalProbe->start($self->{pid}) if !defined $self->{status};
    $probe->stop;
    $self->{before_end}->() if $self->{ended} && !defined $self->{status};
    return;
}

# Returns whether the condition came true in time. No limit means for ever.
sub wait_until {
    my ($self, $condition, $limit) = @_;
    my $deadline = now() + ($limit || 'inf');
    until ($condition->()) {
        my $remaining = $deadline - now();
        return 0 if $remaining <= 0;
        $self->pass_signals_on;
        nap($remaining < $LONGEST_NAP ? $remaining : $LONGEST_NAP) if !$condition->();
    }
    $self->pass_signals_on;
    return 1;
}

sub wait_for_all {
    my ($self, $limit) = @_;
    return $self->wait_until(sub { !$self->processes }, $limit);
}

# A script that was ended leaves its launcher running, and a launcher may leave ranks.
sub end_the_rest {
    my ($self) = @_;
    return if $self->wait_for_all(1);
    kill 'TERM', $self->processes;
    return if $self->wait_for_all($GRACE);
    $self->wait_until(sub { !kill 'KILL', $self->processes }, $GRACE);
    return;
}

# Waits for the command. Sets `status` (a wait status), and `timed_out` and `ended` (from outside).
# There is no status only if the command outlived its time limit and the grace after it.
# Calls `before_end` shortly before the time limit, and on a signal that may end the job.
sub supervise {
    my ($self, $timeout, $before_end) = @_;
    $self->{before_end} = $before_end;
    my $exited = sub { $self->reap };
    my $limit  = 0 + ($timeout // 0);
    my $notice = $limit < 2 * $NOTICE ? $limit / 2 : $NOTICE;
    return if $self->wait_until($exited, $limit - $notice);
    $before_end->();
    if (!$self->wait_until($exited, $notice)) {
        $self->{timed_out} = $self->{ended} = 1;
        kill 'TERM', $self->{pid};
        $self->wait_until($exited, $GRACE);
    }
    return;
}

# Ends this process with a wait status: the same exit code, or death by the same signal.
sub leave_as {
    my ($self, $status) = @_;
    $self->{probe}->stop;
    if (my $signal = $status & 0x7f) {
        Processes::forbid_core_dump();    # Ours would replace the job's.
        POSIX::sigaction($signal, POSIX::SigAction->new('DEFAULT'));
        kill $signal, $$;
    }
    return POSIX::_exit($status >> 8);    # Skips the exit handlers of a preloaded leak checker.
}

1;
