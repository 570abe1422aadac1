# Says why no rank reported, as far as the command shows it, and the way out.
package NoReport;
use v5.26;
use warnings;
use Environment ();

my $PT_INTERP = 3;
my $DROPS_ENVIRONMENT
    = qr/--?g?env(?:none|list| LD_PRELOAD)|--export[= ](?!ALL)\S+|LD_PRELOAD=\S*|--cleanenv/;
my $NAMES_HOSTS
    = qr/\A(?:--?(?:hosts?|hostfile|machinefile|nodelist|nodes)(?:=|\z)|-[Hf]\z|srun\z)/;
my $INNER_FORM = 'put mpireq-run after the launcher, right before the program';

# A 64-bit ELF program that names no dynamic loader.
sub is_static {
    my ($path) = @_;
    open my $file, '<:raw', $path or return 0;
    read $file, my $start, 4096;
    close $file;
    return 0 if length $start < 64 || $start !~ /\A\x7fELF\x02/;
    my ($offset, $size, $count) = unpack '@32 Q @54 S S', $start;
    return 0 if $offset + $size * $count > length $start || $size < 4;
    my @segment_types = map { unpack 'L', substr $start, $offset + $_ * $size } 0 .. $count - 1;
    return !grep { $_ == $PT_INTERP } @segment_types;
}

sub about_program {
    my ($word) = @_;
    my ($path) = grep { -f && -x } $word =~ /\n/ ? () : (Environment::candidates($word), $word);
    return if !defined $path;
    return "'$word' is setuid or setgid, so the loader ignores LD_PRELOAD: run a plain copy of it"
        if -u $path || -g $path;
    return "'$word' is linked statically, so nothing can be preloaded: link it without -static"
        if is_static($path);
    return;
}

# What the command itself gives away.
sub evident_reasons {
    my @command = @_;

    # Each word with the next, which may be an option's value.
    my @pairs = map { "$command[$_] " . ($command[ $_ + 1 ] // '') } 0 .. $#command;
    my ($dropper) = map {/\A($DROPS_ENVIRONMENT)(?: |\z)/} @pairs;
    $dropper //= 'env -i' if "@command" =~ /\benv (?:-i|--ignore-environment|-) /;
    my @reasons = map { about_program($_) } @command;
    push @reasons, "'$dropper' keeps mpireq's variables from the ranks: $INNER_FORM" if $dropper;
    return @reasons;
}

sub possible_reasons {
    my ($folder, $failed, @command) = @_;
    my @reasons = (
        'the program never called MPI' . ($failed ? ', or did not get through MPI_Init' : ''),
        'MPI is linked into it statically: link it to the shared MPI library',
        'its MPI has no back end: build mpireq with -DMPIREQ_MPI_COMPILERS=/path/to/its/mpicc',
        "the launcher or a script dropped LD_PRELOAD: $INNER_FORM",
    );
    my $unshared = "its hosts do not share $folder, or mpireq's own folder: "
        . 'use -o, and install mpireq, on a shared file system';
    my $remote = !$failed && grep {/$NAMES_HOSTS/} @command;
    return $remote ? ($unshared, @reasons) : (@reasons, $unshared);
}

# The lines of the message.
sub explanation {
    my ($folder, $failed, @command) = @_;
    my @evident = evident_reasons(@command);
    return ('no rank reported. The likely reason:', map {"  $_"} @evident) if @evident;
    return ('no rank reported. Possible reasons, the likeliest first:',
        map {"  - $_"} possible_reasons($folder, $failed, @command));
}

1;
