# The outer form: prepares a run, sees its job through, and has the viewer explain it.
package Around;
use v5.26;
use warnings;
use Fcntl ();
use POSIX ();
use Environment ();
use Forwarding ();
use Job ();
use Message qw(note refuse);
use Options ();
use NoReport ();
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

# The viewer takes an unreadable file for this run's if it is newer than this one. It stays if no
# rank reports, so that a gate does not pass the run before.
sub mark_start {
    my $path = "$ENV{MPIREQ_OUTPUT}/.$ENV{MPIREQ_RUN}.started";
    my $file = POSIX::open($path, POSIX::O_CREAT | POSIX::O_EXCL | POSIX::O_WRONLY, oct 644);
    POSIX::close($file) if defined $file;
    return $path;
}

# A command may call mpireq-run itself. Such a run has an id of its own, and notes it in the marker
# of the outer one, which must judge it too.
sub announce_inner_run {
    my ($folder, $run) = @_;
    return if !$folder || !$run;
    my $path = "$folder/.$run.started";
    sysopen my $marker, $path, Fcntl::O_WRONLY | Fcntl::O_APPEND | Fcntl::O_NOFOLLOW or return;
    syswrite $marker, "$ENV{MPIREQ_RUN}\0$ENV{MPIREQ_OUTPUT}\0";
    close $marker;
    return;
}

sub inner_runs_pass {
    my ($viewer, $settings, $path, $tell) = @_;
    open my $marker, '<:raw', $path or return 1;
    my %folders = split /\0/, do { local $/ = undef; <$marker> // '' };
    close $marker;
    my @failing = grep { !Viewer::passes($viewer, $settings, $_, $folders{$_}) } sort keys %folders;
    $tell->("the command's own run $_, in '$folders{$_}', does not pass") for @failing;
    return !@failing;
}

sub run {
    my ($viewer, $settings, $outer, @command) = @_;
    my $tell = $settings->{quiet} ? sub { } : \&note;
    Viewer::check_suppressions($viewer, $settings->{suppressions}) if $settings->{suppressions};
    $ENV{MPIREQ_RUN} = new_run_id();
    Environment::make_folder($_) for grep {defined} @$settings{qw(state-dir output)};
    $ENV{MPIREQ_OUTPUT} = $settings->{output} // default_folder("mpireq-$ENV{MPIREQ_RUN}", $tell);
    my @folders   = grep {defined} $ENV{MPIREQ_OUTPUT}, $settings->{'state-dir'};
    my %earlier   = map { $_ => 1 } rank_files(@folders);
    my $new_files = sub { grep { !$earlier{$_} } rank_files(@folders) };
    my $marker    = mark_start();
    announce_inner_run(@$outer);

    my $job = Job->start(Forwarding::arrange(@command));
    $job->supervise($settings->{timeout});
    let_ranks_die($job, $new_files->());
    my $status = $job->{timed_out} ? $TIMED_OUT << 8 : $job->{status};
    $tell->("ended the job after $settings->{timeout} s (--timeout)") if $job->{timed_out};

    my $reported = $new_files->();
    my $passes   = $settings->{'allow-incomplete'};
    $passes = Viewer::explain($viewer, $settings, $job->{ended}, $status, $tell) if $reported;
    $passes &&= inner_runs_pass($viewer, $settings, $marker, $tell) if $settings->{'error-exitcode'};
    unlink $marker if $reported || !$settings->{output};
    if (!$reported) {
        rmdir $ENV{MPIREQ_OUTPUT} if !$settings->{output};
        $tell->(NoReport::explanation($ENV{MPIREQ_OUTPUT}, $status, @command));
        $tell->('the run does not pass, as no rank was seen; --allow-incomplete lets it pass')
            if $settings->{'error-exitcode'} && !$passes && !$status;
    }
    $status ||= ($settings->{'error-exitcode'} // 0) << 8 if !$passes;
    return $job->leave_as($status);
}

1;
