module example.com/mygc

go 1.26.0
