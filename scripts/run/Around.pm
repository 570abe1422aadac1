# The outer form: prepares a run, sees its job through, and has the viewer explain it.
package Around;
use v5.26;
use warnings;
use POSIX ();
use Environment ();
use Job ();
use Message qw(note refuse);

my $TIMED_OUT = 124;    # as timeout(1) has it

sub new_run_id {
    return POSIX::strftime('%Y%m%d-%H%M%S-', localtime) . sprintf '%06x', int rand 2**24;
}

sub rank_files {
    my @folders = @_;
    my @files;
    for my $folder (@folders) {
        opendir my $listing, $folder or next;
        push @files, map {"$folder/$_"} grep {/\Arank-.*[.](?:json|state)\z/} readdir $listing;
    }
    return @files;
}

# Runs the viewer with its output on standard error, and returns its wait status.
sub view {
    my ($viewer, $quiet, @arguments) = @_;
    my $pid = fork // return -1;
    if (!$pid) {
        delete $ENV{LD_PRELOAD};
        open STDERR, '>',  '/dev/null' or POSIX::_exit(2) if $quiet;
        open STDOUT, '>&', \*STDERR    or POSIX::_exit(2);
        Environment::become($viewer, @arguments);
    }
    waitpid $pid, 0;
    return $?;
}

# Returns whether the run has an error finding.
sub explain {
    my ($viewer, $settings, $ended) = @_;
    my @arguments = ('--collect', '--brief', '--run', $ENV{MPIREQ_RUN});
    push @arguments, '--ended' if $ended;
    push @arguments, '--fail-on', 'error' if $settings->{'error-exitcode'};
    push @arguments, "--$_", $settings->{$_} for grep { $settings->{$_} } qw(state-dir suppressions);
    return view($viewer, $settings->{quiet}, @arguments, $ENV{MPIREQ_OUTPUT}) == 1 << 8;
}

sub run {
    my ($viewer, $settings, @command) = @_;
    $ENV{MPIREQ_RUN} = new_run_id();
    ($ENV{MPIREQ_OUTPUT}) = $settings->{output} // Options::read_path("mpireq-$ENV{MPIREQ_RUN}");
    my @folders = grep {defined} $ENV{MPIREQ_OUTPUT}, $settings->{'state-dir'};
    my @made    = map { Environment::make_folder($_) } @folders;
    my %earlier = map { $_ => 1 } rank_files(@folders);

    my $job = Job->start(@command);
    $job->supervise($settings->{timeout});
    my $status = $job->{timed_out} ? $TIMED_OUT << 8 : $job->{status};

    if (grep { !$earlier{$_} } rank_files(@folders)) {
        my $faulty = explain($viewer, $settings, $job->{ended});
        $status ||= $settings->{'error-exitcode'} << 8 if $faulty;
    }
    else {
        rmdir for reverse @made;
        note('no rank reported') if !$settings->{quiet};
    }
    return Job::leave_as($status);
}

1;
