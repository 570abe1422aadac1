# The outer form: prepares a run, sees its job through, and has the viewer explain it.
package Around;
use v5.26;
use warnings;
use POSIX ();
use Environment ();
use Forwarding ();
use Job ();
use Message qw(note);
use Options ();
use Silence ();
use Viewer ();

my $TIMED_OUT = 124;    # as timeout(1) has it
my $DYING     = 2;      # seconds that ranks may outlive a launcher which has killed them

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

# The viewer collects only dead ranks. A job that succeeded may leave behind what it likes.
sub let_ranks_die {
    my ($job, @files) = @_;
    my $unfinished = grep {/[.]state\z/} @files;
    my $cut_short  = $job->{timed_out} || $job->{ended} && ($job->{status} || $unfinished);
    return $job->end_the_rest if $cut_short;
    return $unfinished && $job->wait_for_all($DYING);
}

sub run {
    my ($viewer, $settings, @command) = @_;
    my $tell = $settings->{quiet} ? sub { } : \&note;
    Viewer::check_suppressions($viewer, $settings->{suppressions}) if $settings->{suppressions};
    $ENV{MPIREQ_RUN}    = new_run_id();
    $ENV{MPIREQ_OUTPUT} = $settings->{output} // Options::read_path("mpireq-$ENV{MPIREQ_RUN}");
    my @folders   = grep {defined} $ENV{MPIREQ_OUTPUT}, $settings->{'state-dir'};
    my %earlier   = map { $_ => 1 } rank_files(@folders);
    my $new_files = sub { grep { !$earlier{$_} } rank_files(@folders) };
    Environment::make_folder($_) for reverse @folders;    # A refusal leaves no mpireq-ID behind.

    my $job = Job->start(Forwarding::arrange(@command));
    $job->supervise($settings->{timeout});
    let_ranks_die($job, $new_files->());
    my $status = $job->{timed_out} ? $TIMED_OUT << 8 : $job->{status};
    $tell->("ended the job after $settings->{timeout} s (--timeout)") if $job->{timed_out};

    if ($new_files->()) {
        my $faulty = Viewer::explain($viewer, $settings, $job->{ended});
        $status ||= $settings->{'error-exitcode'} << 8 if $faulty;
    }
    else {
        rmdir $ENV{MPIREQ_OUTPUT} if !$settings->{output};
        $tell->(Silence::explanation($ENV{MPIREQ_OUTPUT}, $status, @command));
    }
    return $job->leave_as($status);
}

1;
