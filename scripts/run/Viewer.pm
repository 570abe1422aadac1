# What mpireq-run asks of mpireq-view. report/view/view.hpp describes the steps.
package Viewer;
use v5.26;
use warnings;
use POSIX ();
use Environment ();

my ($YES, $NO) = (10 << 8, 11 << 8);    # Any other wait status means that the viewer is broken.
my $STEP_LIMIT = 60;                    # seconds; a viewer that hangs must not hold the job up

sub new {
    my ($class, $path, $settings) = @_;
    return bless { %$settings, path => $path }, $class;
}

# Returns the wait status. All output goes to standard error, or nowhere if `silent`.
sub ask {
    my ($self, $silent, $step, @arguments) = @_;
    my $pid = fork // return -1;
    if (!$pid) {
        delete $ENV{LD_PRELOAD};
        POSIX::dup2(POSIX::open('/dev/null', POSIX::O_WRONLY) // 2, 2) if $silent;
        POSIX::dup2(2, 1);
        alarm $STEP_LIMIT if $step ne 'finish';
        Environment::become($self->{path}, '--launcher', $step, @arguments);
    }
    waitpid $pid, 0;
    return $?;
}

# The arguments that name the run, and pass on these settings.
sub this_run {
    my ($self, @names) = @_;
    my @options = map {"--$_=$self->{$_}"} grep { $self->{$_} } 'state-dir', @names;
    return (@options, "--run=$ENV{MPIREQ_RUN}", $ENV{MPIREQ_OUTPUT}, '--');
}

sub refuses_files {
    my ($self) = @_;
    return grep { $self->{$_} && $self->ask(0, 'check', '--', $self->{$_}, $_) == $NO }
        qw(suppressions baseline);
}

sub start_run {
    my ($self, @outer_run) = @_;
    return $self->{started} = $self->ask(1, 'start', $self->this_run, map { $_ // '' } @outer_run);
}

sub sees_unfinished_ranks {
    my ($self) = @_;
    return $self->ask(1, 'unfinished', $self->this_run) == $YES;
}

# Returns whether the run passes, which only a viewer that works can say.
sub finish_run {
    my ($self, $ended, $job_status, $tell, @command) = @_;
    my $code    = $job_status & 0x7f ? 128 + ($job_status & 0x7f) : $job_status >> 8;
    my @options = ('--collect', '--brief', $ended ? '--ended' : "--exit-status=$code");
    push @options, '--fail-on=error' if $self->{'error-exitcode'};
    push @options, $self->this_run(qw(suppressions baseline allow-incomplete));
    my @facts  = map { $_ ? 1 : 0 } $job_status, $self->{output};
    my $status = $self->ask($self->{quiet}, 'finish', @options, @facts, @command);
    $status = $self->{started} if $status == $YES;    # Without its start, inner runs go unseen.
    return $status == $YES if $status == $YES || $status == $NO;
    my $how  = $status & 0x7f ? 'signal ' . ($status & 0x7f) : 'status ' . ($status >> 8);
    my $gate = $self->{'error-exitcode'} ? ', so the run does not pass' : '';
    $tell->("mpireq-view failed with $how$gate; the ranks' files are in '$ENV{MPIREQ_OUTPUT}'");
    return 0;
}

1;
