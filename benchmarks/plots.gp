# gnuplot -c plots.gp CURVES PICTURE: draws what tables.cpp has written.

set terminal pngcairo size 720,400 font ",10"
set output ARG2
set xlabel "cells, worst first (%)"
set ylabel "best peer's time over ours"
set logscale y 2
set xrange [0:100]
set yrange [0.0625:64]
set grid
set key top left
plot for [block=0:*] ARG1 index block using 1:2 with lines linewidth 2 title columnheader(1), \
     1 with lines linecolor "black" dashtype 2 notitle
