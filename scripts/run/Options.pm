# Reads the command line and the MPIREQ_* variables, as the table in mpireq-run describes them.
package Options;
use v5.26;
use warnings;
use Cwd ();
use Message qw(refuse);

# Each type gives the value that a text stands for, or nothing, and says what it expected.
my %TYPES = (
    switch  => { read => \&read_switch, expected => '1 or 0, true or false, yes or no, on or off' },
    N       => { read => \&read_whole,  expected => 'a whole number' },
    SECONDS => { read => \&read_decimal, expected => 'a number of seconds' },
    DIR     => { read => \&read_path,    expected => 'the path of a folder' },
    FILE    => { read => \&read_path,    expected => 'the path of a file' },
);

sub read_switch {
    my ($text) = @_;
    return $text =~ /\A(?:1|true|yes|on)\z/i ? 1 : $text =~ /\A(?:0|false|no|off)\z/i ? 0 : ();
}

sub read_whole {
    my ($text) = @_;
    return $text =~ /\A[0-9]+\z/ ? $text + 0 : ();
}

sub read_decimal {
    my ($text) = @_;
    return $text =~ /\A(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:e[-+]?[0-9]+)?\z/i ? $text : ();
}

# Absolute, because a launcher or the program may change folder.
sub read_path {
    my ($text) = @_;
    return       if $text eq '';
    return $text if $text =~ m{\A/};
    my $here = Cwd::getcwd() // refuse("cannot find '$text': the current folder is gone");
    return ($here =~ s{/\z}{}r) . '/' . ($text =~ s{\A[.]/+}{}r);
}

sub value_of {
    my ($option, $source, $text) = @_;
    my $type = $TYPES{ $option->{type} };
    my ($value) = $type->{read}->($text);
    my ($low, $high) = @{ $option->{range} // [] };
    return $value if defined $value && (!defined $low || ($low <= $value && $value <= $high));
    my $range = defined $low ? " from $low to $high" : '';
    return refuse("bad value '$text' for $source: expected $type->{expected}$range");
}

# Returns the options by name, and the command, which starts at the first word that is no option.
sub parse {
    my ($table, @words) = @_;
    my %spelled = map { ("--$_->{name}" => $_) } @$table;
    $spelled{"-$_->{letter}"} = $_ for grep { $_->{letter} } @$table;
    my %given;
    while (@words && $words[0] =~ /\A-./s) {
        my $word = shift @words;
        last if $word eq '--';
        my ($flag, $text) = $word =~ /\A(?|(--[^=]*)(?:=(.*))?|(-.)(.+)?)\z/s;
        my $option = $spelled{$flag}
            // refuse("unknown option '$word'; mpireq-run --help lists the options");
        $text //= $option->{type} eq 'switch' ? 1 : shift @words;
        refuse("$flag needs $TYPES{ $option->{type} }{expected}") if !defined $text;
        $given{ $option->{name} } = value_of($option, $flag, $text);
    }
    return (\%given, @words);
}

sub from_environment {
    my ($table) = @_;
    my %owner = map { $_->{variable} => $_ } grep { $_->{variable} } @$table;
    my %found;
    my $known = join ', ', sort keys %owner;
    for my $variable (sort grep { /\AMPIREQ_(?!RUN\z)/ && length $ENV{$_} } keys %ENV) {
        my $option = $owner{$variable} // refuse("unknown variable $variable; known are $known");
        $found{ $option->{name} } = value_of($option, $variable, $ENV{$variable});
    }
    return %found;
}

sub export {
    my ($table, $settings) = @_;
    for my $option (grep { $_->{variable} && exists $settings->{ $_->{name} } } @$table) {
        $ENV{ $option->{variable} } = $settings->{ $option->{name} };
    }
    return;
}

sub help {
    my ($table) = @_;
    my @lines;
    for my $option (@$table) {
        my $flags = ($option->{letter} ? "-$option->{letter}, " : ' ' x 4) . "--$option->{name}";
        $flags .= " $option->{type}" if $option->{type} ne 'switch';
        push @lines, sprintf "  %-25s %s\n", $flags, $option->{help};
        push @lines, sprintf "  %-25s [%s]\n", '', $option->{variable} if $option->{variable};
    }
    return @lines;
}

1;
