# What mpireq-run asks of mpireq-view.
package Viewer;
use v5.26;
use warnings;
use POSIX ();
use Environment ();
use Message qw(refuse);

# Returns all that the viewer printed, and its wait status. Its output passes through us only if
# `captured`; otherwise it goes to standard error, where the viewer can see a terminal.
sub call {
    my ($viewer, $captured, @arguments) = @_;
    pipe my $from_viewer, my $to_us or return ('', -1);
    my $pid = fork // return ('', -1);
    if (!$pid) {
        delete $ENV{LD_PRELOAD};
        POSIX::dup2(fileno $to_us, 2) if $captured;
        POSIX::dup2(2, 1) or POSIX::_exit(2);
        Environment::become($viewer, @arguments);
    }
    close $to_us;
    my $output = do { local $/ = undef; <$from_viewer> };
    waitpid $pid, 0;
    return ($output // '', $?);
}

# The viewer reads suppressions before reports. Given no run it fails either way, but in other
# words if the file is at fault.
sub check_suppressions {
    my ($viewer, $file) = @_;
    refuse("cannot read the suppressions file '$file': $!") if !-e $file;
    refuse("the suppressions are read before and after the job, so '$file' must be a plain file")
        if !-f _ && !-c _;
    my @no_run = ('--run', 'none', '/');
    my ($with)    = call($viewer, 1, '--suppressions', $file, @no_run);
    my ($without) = call($viewer, 1, @no_run);
    refuse($with =~ s/\Ampireq-view: |\n\z//gr =~ s/\n\s*/ /gr) if $with ne $without;
    return;
}

sub judging_options {
    my ($settings) = @_;
    return (map({"--$_=$settings->{$_}"} grep { $settings->{$_} } qw(state-dir suppressions)),
        $settings->{'error-exitcode'} ? '--fail-on=error' : ());
}

# Prints nothing.
sub passes {
    my ($viewer, $settings, $run, $folder) = @_;
    my @arguments = ('--brief', "--run=$run", judging_options($settings));
    push @arguments, '--allow-incomplete' if $settings->{'allow-incomplete'};
    return (call($viewer, 1, @arguments, '--', $folder))[1] == 0;
}

# Collects and shows the run. Returns whether it passes, which only a viewer that ends well can say.
sub explain {
    my ($viewer, $settings, $ended, $job_status, $tell) = @_;
    my @arguments = ('--collect', '--brief', '--run', $ENV{MPIREQ_RUN});
    my $code      = $job_status & 0x7f ? 128 + ($job_status & 0x7f) : $job_status >> 8;
    push @arguments, $ended ? '--ended' : "--exit-status=$code";
    push @arguments, judging_options($settings);
    push @arguments, '--allow-incomplete' if $settings->{'allow-incomplete'} || $job_status;
    my (undef, $status) = call($viewer, $settings->{quiet}, @arguments, $ENV{MPIREQ_OUTPUT});
    if ($status && $status != 1 << 8) {

        # It may only have been unable to print, as into a pipe that was closed.
        return 1 if passes($viewer, $settings, @ENV{qw(MPIREQ_RUN MPIREQ_OUTPUT)});
        my $how = $status & 0x7f ? 'signal ' . ($status & 0x7f) : 'status ' . ($status >> 8);
        my $gate = $settings->{'error-exitcode'} ? ', so the run does not pass' : '';
        $tell->("mpireq-view failed with $how$gate; the ranks' files are in '$ENV{MPIREQ_OUTPUT}'");
    }
    return $status == 0;
}

1;
