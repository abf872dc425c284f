# gnuplot -c sweep.gp TIMES PICTURE: draws each contender's speed from light to heavy work.

speeds(name) = "< awk -F'\t' -v name='".name."' '/^sweep_/ { for (k = 3; k < NF; k += 2) \
  if ($k == name) print substr($1, 7), $2 / $(k + 1) / 1000 }' '".ARG1."' | sort -n"
names = system("awk -F'\t' '/^sweep_1\t/ { for (k = 3; k < NF; k += 2) printf \"%c%s%c \", 34, $k, 34 }' '".ARG1."'")
if (words(names) == 0) exit

set terminal pngcairo size 720,400 font ",10" noenhanced
set output ARG2
set xlabel "multiply-adds for each element of a std::vector"
set ylabel "billions of elements a second"
set logscale x 4
set logscale y 2
set grid
set key outside right
plot for [name in names] speeds(name) with linespoints title name \
     linewidth (name eq "sw automatic" ? 4 : 1.5)
