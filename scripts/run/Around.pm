# The outer form: prepares a run, sees its job through, and has the viewer explain it.
package Around;
use v5.26;
use warnings;
use POSIX ();
use Environment ();
use Forwarding ();
use Job ();
use Message qw(note refuse);
use Options ();
use Viewer ();

my $TIMED_OUT = 124;    # as timeout(1) has it
my $DYING     = 2;      # seconds that ranks may outlive a launcher which has killed them

sub new_run_id {
    return POSIX::strftime('%Y%m%d-%H%M%S-', localtime) . sprintf '%06x', int rand 2**24;
}

# The viewer collects only dead ranks. A job that succeeded may leave behind what it likes.
sub let_ranks_die {
    my ($job, $unfinished) = @_;
    my $cut_short = $job->{timed_out} || $job->{ended} && ($job->{status} || $unfinished);
    return $job->end_the_rest if $cut_short;
    return $unfinished && $job->wait_for_all($DYING);
}

# A folder that the user did not ask for must not keep the job from running.
sub default_folder {
    my ($name, $tell) = @_;
    my $folder = Options::read_path($name);
    my ($problem) = Environment::try_folder($folder) or return $folder;
    $folder = Options::read_path(($ENV{TMPDIR} || '/tmp') . "/$name");
    mkdir $folder or refuse("$problem; choose a folder with -o");
    $tell->("$problem; using '$folder', which other hosts may not share: choose one with -o");
    return $folder;
}

# report/format/stack_request.hpp describes the file. Ranks take stacks unasked too, so it may fail.
sub request_stacks {
    my ($path) = @_;
    unlink $path;
    my $file = POSIX::open($path, POSIX::O_WRONLY | POSIX::O_CREAT | POSIX::O_EXCL, oct 644);
    POSIX::close($file) if defined $file;
    return;
}

sub run {
    my ($path, $settings, $outer, @command) = @_;
    my $viewer = Viewer->new($path, $settings);
    my $tell = $settings->{quiet} ? sub { } : \&note;
    exit 2 if $viewer->refuses_files;
    $ENV{MPIREQ_RUN} = new_run_id();
    Environment::make_folder($_) for grep {defined} @$settings{qw(state-dir output)};
    $ENV{MPIREQ_OUTPUT} = $settings->{output} // default_folder("mpireq-$ENV{MPIREQ_RUN}", $tell);
    $viewer->start_run(@$outer);

    my $job = Job->start(Forwarding::arrange(@command));
    my $request = "$ENV{MPIREQ_OUTPUT}/.$ENV{MPIREQ_RUN}.stacks";
    $job->supervise($settings->{timeout}, sub { request_stacks($request) });
    let_ranks_die($job, $viewer->sees_unfinished_ranks);
    unlink $request;
    my $status = $job->{timed_out} ? $TIMED_OUT << 8 : $job->{status};
    $tell->("ended the job after $settings->{timeout} s (--timeout)") if $job->{timed_out};

    my $passes = $viewer->finish_run($job->{ended}, $status, $tell, @command);
    rmdir $ENV{MPIREQ_OUTPUT} if !$settings->{output};    # if nothing is in it
    $status ||= ($settings->{'error-exitcode'} // 0) << 8 if !$passes;
    return $job->leave_as($status);
}

1;
