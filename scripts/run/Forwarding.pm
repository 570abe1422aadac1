# Makes Open MPI pass our variables to ranks on other hosts, as hydra and srun do by themselves.
#
# This goes through the environment, not -x, which holds for only one program of `a : b` and
# cannot reach a launcher that a script calls.
package Forwarding;
use v5.26;
use warnings;
use Environment ();

my $LIST = 'mca_base_env_list';

# The start of a text file; nothing of a binary, a pipe or a device.
sub text_of {
    my ($path) = @_;
    return if $path =~ /\n/ || !-f $path;
    open my $file, '<', $path or return;
    read $file, my $text, 2**16;
    close $file;
    return $text =~ /\0/ ? () : $text =~ s/^\s*#.*//mgr;
}

sub parameter_files {
    my @launchers = @_;
    my @prefixes  = map {s{/bin/[^/]+\z}{}r} map { Environment::candidates($_) } @launchers;
    return (
        '/etc/openmpi/openmpi-mca-params.conf',
        (map {"$_/etc/openmpi-mca-params.conf"} @prefixes),
        ($ENV{HOME} // '') . '/.openmpi/mca-params.conf',
    );
}

# Open MPI 4 takes variables from -x, from mca_base_env_list or from a tune file. It refuses the
# second with either of the others, and has one list for all tune files. So we join the user's
# list if it is in reach, and else take the tune files' one, unless something else may want it.
sub for_open_mpi_4 {
    my ($names, @command) = @_;
    my $separator = $ENV{"OMPI_MCA_${LIST}_delimiter"} // ';';
    my ($named) = grep { $command[ $_ - 2 ] =~ /\A--?g?mca\z/ && $command[ $_ - 1 ] eq $LIST }
        3 .. $#command;
    if ($named) {
        $command[$named] = join $separator, $command[$named], @$names;
    }
    elsif (defined $ENV{"OMPI_MCA_$LIST"}) {
        Environment::append("OMPI_MCA_$LIST", $_, $separator) for @$names;
    }
    elsif (!$ENV{OMPI_MCA_mca_base_envar_file_prefix}) {
        my @scripts = (Environment::candidates($command[0]), @command[ 1 .. $#command ]);
        my @files = (@scripts, parameter_files($command[0], 'mpirun'));
        my @texts = (@command, map { text_of($_) } @files);
        my $wanted = grep {/$LIST\b|envar_file_prefix|(?:^|\s)--?tune\b|^\s*-x\s+\S+\s*\n/m} @texts;
        Environment::append("OMPI_MCA_${LIST}_internal", $_, ';') for $wanted ? () : @$names;
    }
    return @command;
}

sub for_open_mpi_5 {
    my ($names) = @_;
    my $variable = 'PMIX_MCA_pmdl_ompi_include_envars';
    $ENV{$variable} //= 'OMPI_*,OPAL_*';    # its default
    Environment::append($variable, $_, ',') for @$names;
    return;
}

# Returns the command, which is changed only if it spells out mca_base_env_list.
sub arrange {
    my @command = @_;
    my @names   = ('LD_PRELOAD', sort grep {/\AMPIREQ_/} keys %ENV);
    push @names, 'LD_LIBRARY_PATH' if ($ENV{LD_LIBRARY_PATH} // '') =~ m{/mpireq/preload(?::|\z)};
    for_open_mpi_5(\@names);
    return for_open_mpi_4(\@names, @command);
}

1;
