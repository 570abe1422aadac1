# Where mpireq-run finds itself, and what it prepares for a command, in both of its forms.
package Environment;
use v5.26;
use warnings;
use Message qw(note refuse);

my $LAUNCHER = qr/\A(?:mpirun|mpiexec|orterun|prterun|oshrun|srun|aprun|jsrun|ibrun)(?:[._].*)?\z/;
my @RANK_VARIABLES = qw(PMI_RANK PMI_ID OMPI_COMM_WORLD_RANK PMIX_RANK PALS_RANKID ALPS_APP_PE
    FLUX_TASK_RANK JSM_NAMESPACE_RANK);

# Slurm numbers its own steps (batch, interactive, extern) from here up.
my $FIRST_SPECIAL_STEP = 0xffff_fff0;

# The variable which shows that a launcher started this process as a rank, or nothing.
sub inside_launcher {
    my ($program) = @_;
    return if $program =~ s{.*/}{}sr =~ $LAUNCHER;

    # The shell of `srun --pty bash` looks like a rank, and hands that on to what is typed there.
    return if $ENV{SLURM_PTY_PORT} && -t STDIN;
    my ($variable) = grep { length $ENV{$_} } @RANK_VARIABLES;
    return $variable if $variable;

    # SLURM_PROCID proves nothing: the shell of a batch script has it too.
    my ($step) = ($ENV{SLURM_STEP_ID} // '') =~ /\A([0-9]+)\z/;
    return defined $step && $step < $FIRST_SPECIAL_STEP ? 'SLURM_STEP_ID' : ();
}

# The files that exec would try for a name, in order.
sub candidates {
    my ($name) = @_;
    return grep {-e} $name if $name =~ m{/};
    my @folders = split /:/, $ENV{PATH} // '/bin:/usr/bin', -1;
    return grep {-f} map { (length ? $_ : '.') . "/$name" } @folders;
}

sub require_program {
    my ($name) = @_;
    my @files = candidates($name);
    return if grep { -f && -x } @files;
    refuse("cannot run '$name': it is not an executable file", 126) if @files;
    my $hint = -f $name ? "; for the one in this folder, write ./$name" : '';
    return refuse("cannot run '$name': no such program$hint", 127);
}

sub append {
    my ($variable, $entry, $separator) = @_;
    my $old = $ENV{$variable} // '';
    return if grep { $_ eq $entry } split /\Q$separator\E/, $old;
    $ENV{$variable} = length $old ? "$old$separator$entry" : $entry;
    return;
}

# Ours goes last: a sanitizer's run-time library must be the first.
sub preload {
    my ($folder) = @_;
    my $library = "$folder/libmpireq.so";
    refuse("$library is missing: build or install mpireq first") if !-e $library;
    refuse("the dynamic loader cannot preload from '$folder': move mpireq to a path with no ':'")
        if $folder =~ /:/;

    # The loader splits LD_PRELOAD at spaces, but not its search path. The folder added to that
    # holds a link to our library alone, so the program finds all others where it did before.
    if ($folder =~ / /) {
        append('LD_LIBRARY_PATH', "$folder/mpireq/preload", ':');
        $library = 'libmpireq.so';
    }
    append('LD_PRELOAD', $library, ':');
    return;
}

# Returns why it cannot be had, or nothing. Other ranks may be making it too.
sub try_folder {
    my ($folder) = @_;
    my $path = '';
    for my $part (-d $folder ? () : grep {length} split m{/}, $folder) {
        $path .= "/$part";
        next if mkdir $path;
        my $reason = "$!";
        return "cannot make the folder '$folder': " . (-e _ ? "'$path' is a file" : $reason)
            if !-d $path;
    }
    use filetest 'access';    # Asks the kernel, which knows of ACLs and read-only mounts.
    return -w $folder && -x $folder ? () : "cannot write to the folder '$folder': $!";
}

sub make_folder {
    my ($folder) = @_;
    refuse($_) for try_folder($folder);
    return;
}

sub become {
    my @command = @_;
    no warnings 'exec';
    exec { $command[0] } @command or note("cannot run '$command[0]': $!");
    require POSIX;
    return POSIX::_exit($! == POSIX::ENOENT() ? 127 : 126);
}

1;
